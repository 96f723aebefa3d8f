// Buttons that cancel or kill, each of which asks first.
import { post, runPath } from '../client/api.js';
import { h, render } from './dom.js';
import { notice } from './widgets.js';

/**
 * `verb` is Cancel or Kill, `what` names the target, and `target` is how the API names it.
 * A `short` button shows only the verb.
 */
export function stopButton({ short, ...request }) {
  const label = `${request.verb} ${request.what}`;
  return h(
    'button.stop',
    { class: short && 'small', 'aria-label': label, onclick: () => ask(label, request) },
    short ? request.verb : label,
  );
}

function ask(label, { verb, run, target, consequence }) {
  const dialog = document.body.appendChild(document.createElement('dialog'));
  dialog.setAttribute('aria-label', label);
  dialog.onclose = () => dialog.remove();

  async function submit(event) {
    event.preventDefault();
    const { reason, interrupt } = event.target.elements;
    try {
      const { found } = await post(`${runPath(run)}/${verb.toLowerCase()}`, {
        ...target,
        reason: reason.value.trim() || 'Asked for in the dashboard',
        interrupt: interrupt.checked,
      });
      if (found) dialog.close();
      else draw('It has already ended.');
    } catch (problem) {
      draw(problem.message);
    }
  }

  function draw(problem) {
    render(
      dialog,
      h(
        'form',
        { onsubmit: submit },
        h('h2', `${label}?`),
        h('p.muted', consequence),
        h('label.field', 'Reason (optional)', h('input', { name: 'reason', autocomplete: 'off' })),
        h(
          'label.check',
          h('input', { name: 'interrupt', type: 'checkbox', checked: true }),
          'Interrupt the threads that are running it',
        ),
        h('div', { role: 'alert' }, problem && notice('failed', problem)),
        h(
          'div.actions',
          h('button', { type: 'button', onclick: () => dialog.close() }, 'Go back'),
          h('button.danger', label),
        ),
      ),
    );
  }

  draw();
  dialog.showModal();
}
