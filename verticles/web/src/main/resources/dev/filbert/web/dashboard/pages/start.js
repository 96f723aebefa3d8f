import { get, runPath, send } from '../client/api.js';
import { poll } from '../client/poll.js';
import { runLink, startLink } from '../router.js';
import { argumentFields, argumentsJson, filledIn } from '../run/arguments.js';
import { h } from '../view/dom.js';
import { empty, heading, notice, trouble } from '../view/widgets.js';

/** Each has its name in the API, a label, a placeholder, and its value in an earlier run. */
const OPTIONS = [
  ['pool', 'Pool', 'one of its own', (run) => run.pool],
  ['retries', 'Retries', '0', (run) => run.retries],
  ['timeout', 'Timeout', 'none, or such as 90s, 10m or 2h', (run) => timeout(run.timeoutMillis)],
];

function timeout(millis) {
  const units = Object.entries({ h: 3_600_000, m: 60_000, s: 1000, ms: 1 });
  const unit = units.find(([, size]) => millis % size === 0);
  return unit && `${millis / unit[1]}${unit[0]}`;
}

export function startPage({ draw, signal, query }, name) {
  // A form that is sent again unchanged has the same key, so a lost reply cannot cost a second run.
  const keys = new Map();
  let programs;
  let earlier;
  let problem;
  let refusal;
  let sending = false;

  async function submit(event, program, parameters) {
    event.preventDefault();
    if (sending) return;
    sending = true;
    try {
      const fields = new FormData(event.target);
      const options = OPTIONS.map(([name]) => [name, fields.get(name).trim() || undefined]);
      const given = { program: program.name, ...Object.fromEntries(options) };
      const head = JSON.stringify(given).slice(0, -1);
      const request = `${head},"args":${argumentsJson(parameters, fields)}`;
      if (!keys.has(request)) keys.set(request, crypto.getRandomValues(new Uint32Array(4)).join());
      const body = `${request},"idempotencyKey":"${keys.get(request)}"}`;
      const { id } = JSON.parse(await send('POST', 'runs', body));
      if (!signal.aborted) location.hash = runLink(id);
    } catch (error) {
      const advice = error.passing ? ' Sending this form again will not start two runs.' : '';
      refusal = error.message + advice;
      sending = false;
      redraw();
    }
  }

  function form(program) {
    const parameters = filledIn(program.parameters, earlier?.args);
    return h(
      'form.panel',
      { onsubmit: (event) => submit(event, program, parameters) },
      h('div', h('h2', program.name), h('p.muted', program.description)),
      argumentFields(parameters),
      OPTIONS.map(([name, label, placeholder, of]) =>
        h(
          'label.field',
          h('span', `${label} `, h('small', 'optional')),
          h('input', { name, placeholder, value: (earlier && of(earlier)) || null }),
        ),
      ),
      h('div', { role: 'alert' }, refusal && notice('failed', refusal)),
      h('div', h('button.primary', 'Start run')),
    );
  }

  function chooser() {
    if (programs.length === 0) {
      const how = ['Add one with ', h('code', 'filbert.register(name, program)'), '.'];
      return h('section.panel', empty('No programs are registered', how));
    }
    const chosen = name ? programs.find((program) => program.name === name) : programs[0];
    const link = (program) =>
      h(
        'a',
        { href: startLink(program.name), 'aria-current': program === chosen && 'true' },
        program.name,
      );
    return h(
      'div.start',
      h('nav', { 'aria-label': 'Programs' }, programs.map(link)),
      chosen
        ? form(chosen)
        : h('section.panel', empty(`No program is named ${name}`, 'Choose one from the list.')),
    );
  }

  function redraw() {
    draw('Start a run', heading({ title: 'Start a run' }), trouble(problem), programs && chooser());
  }

  async function load() {
    if (query.has('like')) earlier = await get(runPath(query.get('like')), 'args');
    ({ programs } = await get('programs', 'default'));
    return programs.length > 0;
  }

  poll(signal, load, (latest) => {
    problem = latest;
    redraw();
  });
}
