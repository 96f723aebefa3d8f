// Signs in, then shows the page that the address names for as long as the session lasts.
import { cluster, watchCluster } from './client/cluster.js';
import { connection } from './client/connection.js';
import { awaitSession, signOut } from './client/session.js';
import { executorsPage } from './pages/executors.js';
import { runPage } from './pages/run.js';
import { runsPage } from './pages/runs.js';
import { signInPage } from './pages/sign-in.js';
import { stagePage } from './pages/stage.js';
import { startPage } from './pages/start.js';
import { route } from './router.js';
import { h, render } from './view/dom.js';
import { plural, sum } from './view/format.js';

const PAGES = [
  [/^\/?(?:runs)?$/, runsPage],
  [/^\/runs\/([^/]+)$/, runPage],
  [/^\/runs\/([^/]+)\/stages\/([^/]+)$/, stagePage],
  [/^\/executors$/, executorsPage],
  [/^\/start(?:\/(.+))?$/, startPage],
];

const SECTIONS = [
  ['#/runs', 'Runs'],
  ['#/executors', 'Executors'],
  ['#/start', 'Start a run'],
];

const main = document.querySelector('main');

function drawMasthead(session) {
  const here = location.hash.length > 2 ? location.hash : '#/runs';
  const link = ([href, label]) =>
    h('a', { href, 'aria-current': here.startsWith(href) && 'page' }, label);
  render(
    document.getElementById('masthead'),
    h('span.brand', h('img', { src: 'icon.svg', alt: '' }), 'Filbert'),
    session && h('nav', { 'aria-label': 'Sections' }, SECTIONS.map(link)),
    session && h('span.load', load()),
    session?.signIn && h('button.quiet', { onclick: signOut }, 'Sign out'),
  );
}

function load() {
  if (!cluster.state?.connected) return cluster.state && 'No scheduler';
  const { executors } = cluster.state;
  const cores = sum(executors, (executor) => executor.cores);
  const busy = sum(executors, (executor) => Math.min(executor.running, executor.cores));
  return `${plural(executors.length, 'executor')} · ${busy} of ${plural(cores, 'core')} busy`;
}

connection.addEventListener('change', () => {
  render(
    document.getElementById('connection'),
    connection.lost &&
      h('p', h('strong', 'Connection lost.'), ' What you see may be out of date. Trying again…'),
  );
});

// A one-time link pasted into an open tab changes only the fragment.
addEventListener('hashchange', () => location.hash.startsWith('#code=') && location.reload());

for (;;) {
  drawMasthead(null);
  const session = await awaitSession((problem) => signInPage(main, problem));
  const { signal } = session;
  const redraw = () => drawMasthead(session);
  cluster.addEventListener('change', redraw, { signal });
  addEventListener('hashchange', redraw, { signal });
  redraw();
  watchCluster(signal);
  route(main, PAGES, signal);
  await new Promise((ended) => signal.addEventListener('abort', ended));
}
