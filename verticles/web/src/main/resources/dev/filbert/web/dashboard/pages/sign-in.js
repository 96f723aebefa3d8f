import { signIn } from '../client/session.js';
import { h, render } from '../view/dom.js';
import { notice } from '../view/widgets.js';

/** Completes when the server has accepted a token. */
export function signInPage(main, firstProblem) {
  return new Promise((accepted) => {
    async function submit(event) {
      event.preventDefault();
      try {
        accepted(await signIn(event.target.elements.token.value.trim()));
      } catch (problem) {
        draw(problem.status === 401 ? 'That is not this server’s token.' : problem.message);
      }
    }

    function draw(problem) {
      render(
        main,
        h(
          'form.sign-in.panel',
          { onsubmit: submit },
          h('h1', 'Sign in'),
          h(
            'label.field',
            'Token',
            h('input', { name: 'token', type: 'password', required: true, autocomplete: 'off' }),
          ),
          h(
            'p.muted',
            ['It is the value of ', h('code', 'FILBERT_TOKEN'), ' if the node was given one, '],
            ['and otherwise in ', h('code', '~/.filbert/token'), ' on the node.'],
          ),
          h('div', { role: 'alert' }, problem && notice('failed', problem)),
          h('button.primary', 'Sign in'),
        ),
      );
    }

    document.title = 'Sign in · Filbert';
    render(main);
    draw(firstProblem);
    main.querySelector('input').focus();
  });
}
