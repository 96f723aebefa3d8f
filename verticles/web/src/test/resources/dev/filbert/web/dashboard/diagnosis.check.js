const { diagnose } = await load('stage/diagnosis.js');

/** A stage of tasks that each take a second and 1,000 records, unless they say otherwise. */
function stage(size, each = {}, first = {}, fields = {}) {
  const usual = { runNanos: 1e9, cpuNanos: 1e9, recordsRead: 1000 };
  const none = { gcNanos: 0, fetchWaitNanos: 0, spilledBytes: 0, shuffleBytesRead: 0 };
  const other = { ...usual, ...none, ...each };
  const odd = { partition: 0, executor: 'a', metrics: { ...other, ...first } };
  const spread = (name) => ({
    median: size > 1 ? other[name] : odd.metrics[name],
    p95: other[name],
    sum: odd.metrics[name] + (size - 1) * other[name],
  });
  const metrics = Object.fromEntries(Object.keys(other).map((name) => [name, spread(name)]));
  const counts = { measured: size, total: size, omitted: 0, recomputed: 0, plan: [] };
  return { ...counts, metrics, slowest: odd, largest: odd, ...fields };
}

// DiagnosisTest has real jobs for each finding. These are the borders, which no job hits reliably.
const finds = (what, of, ...kinds) =>
  expect(
    what,
    diagnose(of).map(({ kind }) => kind),
    kinds,
  );
const slow = { runNanos: 9e9, cpuNanos: 9e9 };

finds('one task', stage(1));
finds('no records', stage(8, { recordsRead: 0 }));
finds('nearly even', stage(2, {}, { recordsRead: 1999 }));
finds('twice the records', stage(2, {}, { recordsRead: 2000 }), 'Skew');
finds('too few records', stage(2, { recordsRead: 1 }, { recordsRead: 999 }));
finds('sums that are not whole', stage(2, {}, { recordsRead: 2000 }, { omitted: 1 }));
finds('slow for its size', stage(8, {}, { ...slow, recordsRead: 9000 }), 'Skew');
finds('a little slow', stage(8, {}, { runNanos: 2.9e9 }));
finds('a little GC', stage(4, { gcNanos: 2e8 }));
finds('fetching is no other wait', stage(4, { fetchWaitNanos: 99e7, cpuNanos: 1e7 }), 'Fetch wait');
finds('a sixth of a core', stage(4, { cpuNanos: 16e7 }));
finds('many tasks with work to do', stage(10_000));

const adviceOnSlowest = (recordsRead) => {
  const slowest = { partition: 1, executor: 'a', metrics: { ...slow, recordsRead } };
  return diagnose(stage(8, {}, { recordsRead: 9000 }, { slowest })).find(
    ({ kind }) => kind === 'Straggler',
  ).advice;
};
expect('the second largest is slowest', adviceOnSlowest(8900).includes('more records'), true);
expect('a usual one is slowest', adviceOnSlowest(1100).includes('more records'), false);

const { betweenJobs } = await load('run/hotspots.js');
const tries = [
  { started: 1, ended: 2 },
  { started: 101_000, ended: 111_000 },
];
const run = { jobCount: 2, started: 1, tries };
const jobs = (...spans) => spans.map(([started, ended]) => ({ started, ended }));
expect('a busy retry', betweenJobs(run, jobs([101_100, 106_000], [106_100, 110_900])), null);
expect(
  'idle around jobs that overlap',
  betweenJobs(run, jobs([103_000, 107_000], [104_000, 105_000]))?.fact,
  'For 6.0 s of the program’s 10.0 s, no job was running.',
);
