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
  const counts = { measured: size, done: size, total: size, failed: 0, recomputed: 0 };
  return { ...counts, metrics, slowest: odd, largest: odd, ...fields };
}

const says = (what, findings, ...facts) =>
  expect(
    what,
    findings.map(({ fact }) => fact),
    facts,
  );
const slow = { runNanos: 9e9, cpuNanos: 9e9 };

says('even tasks', diagnose(stage(8)));
says('one task', diagnose(stage(1)));
says('no records', diagnose(stage(8, { recordsRead: 0 })));
says('no successes', diagnose({ measured: 0, metrics: {}, failed: 0 }, [{ millis: 9000 }]));
says('skew that costs nothing', diagnose(stage(8, { runNanos: 1e6 }, { recordsRead: 1e6 })));
says(
  'most of the data',
  diagnose(stage(4, {}, { ...slow, recordsRead: 27_000 })),
  'Partition 0 holds 90% of the records, and took 9.0 s against a median of 1.0 s.',
);
says(
  'one large among many',
  diagnose(stage(200, {}, { ...slow, recordsRead: 9000 })),
  'Partition 0 holds 9 times as many records as the others do on average, ' +
    'and took 9.0 s against a median of 1.0 s.',
);
says(
  'slow but not large',
  diagnose(stage(8, {}, slow)),
  'Partition 0 took 9.0 s on a, against a median of 1.0 s.',
);
says(
  'stuck',
  diagnose(stage(8), [{ partition: 9, executor: 'b', millis: 65_000 }]),
  'Partition 9 has run for 1 min 5 s on b, and the median task took 1.0 s.',
);
says(
  'spill',
  diagnose(stage(4, { spilledBytes: 2 ** 29 })),
  'Tasks ran out of working memory and spilled 2 GiB to disk.',
);
says('a little GC', diagnose(stage(4, { gcNanos: 1e8 })));
says(
  'much GC',
  diagnose(stage(4, { gcNanos: 8e8, cpuNanos: 2e8 })),
  '80% of task time went to garbage collection.',
);
says(
  'fetching',
  diagnose(stage(4, { fetchWaitNanos: 9e8, cpuNanos: 1e8 })),
  '90% of task time went to waiting for data from other executors.',
);
says(
  'blocking',
  diagnose(stage(4, { cpuNanos: 5e7 })),
  'Tasks were off the processor for 95% of their time.',
);
says(
  'tiny tasks',
  diagnose(stage(10_000, { runNanos: 2e4, cpuNanos: 2e4 })),
  'The stage has 10,000 tasks, and the median one took 20 µs.',
);
says(
  'retries',
  diagnose(stage(4, {}, {}, { failed: 2 })),
  '2 attempts failed, so work was repeated.',
);

const { betweenJobs } = await load('run/hotspots.js');
const run = { program: 'p', jobCount: 2, started: 1000, ended: 11_000 };
const jobs = (...spans) => spans.map(([started, ended]) => ({ started, ended }));
expect('busy', betweenJobs(run, jobs([1100, 6000], [6100, 10_900])), null);
expect(
  'idle around jobs that overlap',
  betweenJobs(run, jobs([3000, 7000], [4000, 5000]))?.fact,
  'For 6.0 s of the run’s 10.0 s, no job was running.',
);
