// Buttons that stop or repeat work, each of which asks first and acts once.
import { post, runPath } from '../client/api.js';
import { h, render } from './dom.js';
import { notice } from './widgets.js';

// The first click of a double click changes the page, so the second would land on something else.
let acted;
function dropSecondClick(event) {
  if (event.detail <= 1) {
    acted = event.target.closest('.stop, .primary, dialog button');
  } else if (acted) {
    event.preventDefault();
    event.stopPropagation();
  }
}
for (const type of ['mousedown', 'click']) addEventListener(type, dropSecondClick, true);

/** `verb` is Cancel or Kill, and `target` is how the API names what it stops. */
export function stopButton({ run, target, ...look }) {
  const fields = [
    h('label.field', 'Reason (optional)', h('input', { name: 'reason', autocomplete: 'off' })),
    h(
      'label.check',
      h('input', { name: 'interrupt', type: 'checkbox', checked: true }),
      'Interrupt the threads that are running it',
    ),
  ];
  async function act({ reason, interrupt }) {
    const { found } = await post(`${runPath(run.id)}/${look.verb.toLowerCase()}`, {
      ...target,
      // By now the same id may name something in a later try.
      try: target && run.try,
      reason: reason.value.trim() || 'Asked for in the dashboard',
      interrupt: interrupt.checked,
    });
    if (!found) throw new Error('It has already ended.');
  }
  return askingButton({ ...look, fields, act });
}

/**
 * Calls `act` with the form's elements once the reader has confirmed. `what` names the target, and
 * a `short` button shows only the verb.
 */
export function askingButton({ verb, what, short, ...question }) {
  const label = `${verb} ${what}`;
  const props = { key: label, 'aria-label': label, onclick: () => ask(label, question) };
  return h('button.stop', { ...props, class: short && 'small' }, short ? verb : label);
}

function ask(label, { consequence, fields, act }) {
  let sending = false;
  const dialog = document.body.appendChild(document.createElement('dialog'));
  dialog.setAttribute('aria-label', label);
  dialog.onclose = () => dialog.remove();

  async function submit(event) {
    event.preventDefault();
    if (sending) return;
    sending = true;
    try {
      await act(event.target.elements);
      dialog.close();
    } catch (problem) {
      sending = false;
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
        fields,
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
