// What would have kept a stage in memory, from what its neediest task measured.
import { bytes, count } from '../view/format.js';

/** Tables grow by doubling, and keys do not spread quite evenly. */
const MARGIN = 2;

/** Keys that take more of a task's memory than this fill it when a few of them meet. */
const LARGE_KEY_SHARE = 0.25;

export function spill({ metrics, neediest, joins }) {
  const { sum } = metrics.spilledBytes;
  if (sum === 0) return null;
  const spilled = `Tasks spilled ${bytes(sum)} to disk.`;
  if (!neediest) return { kind: 'Spill', fact: spilled };
  const { partition, shortage, hotKey, recordsRead } = neediest;
  const { allowedBytes, neededBytes } = shortage;
  const keyBytes = shortage.keyBytes || (hotKey ? (neededBytes * hotKey.records) / recordsRead : 0);
  const enough = MARGIN * Math.max(neededBytes, allowedBytes);
  const memory =
    `executor.task-memory to ${Math.ceil(enough / 2 ** 20)}MiB, ` +
    'if the heap has that much for each core.';
  let advice = `Set ${memory}`;
  if (keyBytes > LARGE_KEY_SHARE * allowedBytes) {
    advice = `One key takes about ${bytes(keyBytes)}, and more partitions do not divide a key. ${advice}`;
  } else if (neediest.metrics.shuffleBytesRead > 0 && !joins.some(isBroadcast)) {
    // After a coalesce or a union, the shuffle's count is not the stage's, so only a factor is known.
    const factor = count(Math.ceil(enough / allowedBytes));
    advice = `Shuffle into ${factor} times as many partitions, or set ${memory}`;
  }
  return {
    kind: 'Spill',
    fact:
      `${spilled} Partition ${partition} needed about ${bytes(neededBytes)} of memory, ` +
      `and had ${bytes(allowedBytes)}.`,
    advice,
  };
}

/** Every task holds all of a broadcast side, however many there are. */
const isBroadcast = (join) => join.includes(': broadcast');
