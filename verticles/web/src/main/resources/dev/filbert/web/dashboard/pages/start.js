import { get, send } from '../client/api.js';
import { poll } from '../client/poll.js';
import { runLink } from '../router.js';
import { argumentFields, argumentsJson } from '../run/arguments.js';
import { h } from '../view/dom.js';
import { empty, heading, notice, trouble } from '../view/widgets.js';

export function startPage({ draw, signal }, name) {
  let programs;
  let problem;
  let refusal;
  let sending = false;

  async function submit(event, program) {
    event.preventDefault();
    if (sending) return;
    sending = true;
    try {
      const fields = new FormData(event.target);
      const pool = fields.get('pool').trim() || undefined;
      const head = JSON.stringify({ program: program.name, pool }).slice(0, -1);
      const body = `${head},"args":${argumentsJson(program.parameters, fields)}}`;
      const { id } = JSON.parse(await send('POST', 'runs', body));
      location.hash = runLink(id);
    } catch (error) {
      refusal = error.message;
      sending = false;
      redraw();
    }
  }

  function form(program) {
    return h(
      'form.panel',
      { onsubmit: (event) => submit(event, program) },
      h('div', h('h2', program.name), h('p.muted', program.description)),
      argumentFields(program.parameters),
      h(
        'label.field',
        h('span', 'Pool ', h('small', 'optional')),
        h('input', { name: 'pool', placeholder: 'one of its own' }),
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
        {
          href: `#/start/${encodeURIComponent(program.name)}`,
          'aria-current': program === chosen && 'true',
        },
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
    ({ programs } = await get('programs'));
    return programs.length > 0;
  }

  poll(signal, load, (latest) => {
    problem = latest;
    redraw();
  });
}
