// Pages are named by the fragment, so the dashboard works under any mount prefix.
import { h, render } from './view/dom.js';
import { empty } from './view/widgets.js';

export const runLink = (run) => `#/runs/${encodeURIComponent(run)}`;
export const stageLink = (run, stage) => `${runLink(run)}/stages/${encodeURIComponent(stage)}`;
export const startLink = (program, like) =>
  `#/start/${encodeURIComponent(program)}${like ? `?${new URLSearchParams({ like })}` : ''}`;

/**
 * Calls the first page whose pattern matches, with `{ draw, signal, query }` and the pattern's
 * groups. `draw(title, ...content)` shows the page, and `signal` aborts when it is left.
 */
export function route(main, pages, sessionSignal) {
  let visit;

  function open() {
    visit?.abort();
    visit = new AbortController();
    const signal = AbortSignal.any([sessionSignal, visit.signal]);
    signal.addEventListener('abort', () => document.querySelector('dialog')?.close());
    const draw = (title, ...content) => {
      if (signal.aborted) return;
      document.title = `${title} · Filbert`;
      render(main, content);
    };
    const [path, search] = location.hash.slice(1).split('?');
    const [page, ...parts] = match(pages, path) ?? [unknownPage];
    render(main);
    page({ draw, signal, query: new URLSearchParams(search) }, ...parts);
  }

  function navigate() {
    open();
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }

  addEventListener('hashchange', navigate, { signal: sessionSignal });
  open();
}

function match(pages, path) {
  const [pattern, page] = pages.find(([each]) => each.test(path)) ?? [];
  try {
    const parts = pattern?.exec(path).slice(1);
    return page && [page, ...parts.map((part) => part && decodeURIComponent(part))];
  } catch {
    return null; // A broken escape names no page.
  }
}

function unknownPage({ draw }) {
  draw('Not found', empty('There is no such page', h('a', { href: '#/runs' }, 'See all runs')));
}
