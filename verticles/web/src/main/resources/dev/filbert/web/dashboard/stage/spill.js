// What would have kept a stage in memory, from what its neediest task measured.
import { bytes, count } from '../view/format.js';

/** Tables grow by doubling, and keys do not spread quite evenly. */
const MARGIN = 2;

/** Keys that take more of a task's memory than this fill it when a few of them meet. */
const LARGE_KEY_SHARE = 0.25;

export function spill({ metrics, neediest, total, joins }) {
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
    const partitions = count(Math.ceil((total * enough) / allowedBytes));
    advice = `Shuffle into ${partitions} partitions instead of ${count(total)}, or set ${memory}`;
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
