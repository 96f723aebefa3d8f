const { Attempts } = await load('stage/attempts.js');
const { Painter, SIGNS } = await load('stage/timeline-painter.js');

// Four cores do 100,000 tasks of 5 to 14 ms, and then one attempt of each other kind.
const free = [0, 0, 0, 0];
const ended = [];
function attempt(core, partition, millis, state = 'succeeded', number = 0, speculative = false) {
  const [start, end] = [free[core], (free[core] += millis)];
  ended.push([
    `${partition}-${number}`,
    partition,
    number,
    core % 2,
    start,
    end,
    state,
    speculative,
  ]);
}
for (let partition = 0; partition < 100_000; partition++) {
  attempt(partition % 4, partition, 5 + random(10));
}
attempt(0, 100_000, 9000);
attempt(1, 100_001, 5000, 'killed');
free[2] = Math.max(free[2], free[1] - 1000);
attempt(2, 100_001, 10, 'succeeded', 1, true);
attempt(3, 100_002, 5000, 'failed');
attempt(3, 100_002, 10, 'succeeded', 1);

const attempts = new Attempts();
const columns = 'attempt partition number executor start end state speculative'.split(' ');
const running = [['last', 100_003, 0, 1, free[1], null, 'running', false]];
attempts.add({ columns, executors: ['a', 'b'], origin: 0, now: free[1] + 50, ended, running });
attempts.settle(100);
expect(
  'lanes',
  [...attempts.bands.values()].map(({ height }) => height),
  [2, 2],
);
expect('slowest', attempts.slowest[0].partition, 100_000);
expect('successions', attempts.successions.map(([a, b]) => `${a.look} ${b.look}`).sort(), [
  'failed retry',
  'killed speculative',
]);

const canvas = document.body.appendChild(document.createElement('canvas'));
canvas.style.width = '1000px';
const pen = canvas.getContext('2d');
const colours = new Set();
let rectangles = 0;
pen.fillRect = (...box) => {
  rectangles++;
  colours.add(pen.fillStyle);
  CanvasRenderingContext2D.prototype.fillRect.apply(pen, box);
};
new Painter(canvas, attempts).paint({ from: 0, to: attempts.span });
const undrawn = (look) =>
  !colours.has(getComputedStyle(canvas).getPropertyValue(`--attempt-${look}`));
expect('looks that are not drawn', Object.keys(SIGNS).filter(undrawn), []);
expect(
  'about one rectangle for each pixel of each lane',
  rectangles > 2000 && rectangles < 4100,
  true,
);
canvas.remove();
