// A program's result: a table when it is a list of rows, and otherwise JSON.
import { apiUrl, get, runPath } from '../client/api.js';
import { poll } from '../client/poll.js';
import { h } from '../view/dom.js';
import { count, plural } from '../view/format.js';
import { panel, table } from '../view/widgets.js';

const MAX_ROWS = 200;
const MAX_COLUMNS = 20;
const MAX_CELL_CHARS = 500;
const MAX_CHARS = 20_000;

export class Result {
  #path;
  #start;
  #view;

  constructor(run, signal, redraw) {
    this.#path = `${runPath(run)}/result`;
    const load = async () => {
      const { result = null } = await get(this.#path, keepDigits);
      const aside = h(
        'span.pager',
        Array.isArray(result) && h('span.muted', plural(result.length, 'row')),
        h('a', { href: apiUrl(this.#path), download: 'result.json' }, 'Download'),
      );
      this.#show(body(result), aside);
      return true;
    };
    this.#start = () =>
      poll(signal, load, (problem) => {
        if (problem) this.#show(h('p.padded.muted', problem.message));
        redraw();
      });
  }

  /** The first call fetches the result. */
  view() {
    this.#start?.();
    this.#start = null;
    return this.#view;
  }

  #show(content, aside) {
    this.#view = panel({ id: 'result', title: 'Result', aside }, content);
  }
}

/** A long has more digits than a JavaScript number. */
function keepDigits(key, value, context) {
  const rounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  return rounded && context ? JSON.rawJSON(context.source) : value;
}

const isRow = (value) => value?.constructor === Object;
const clip = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

function body(result) {
  const rows = Array.isArray(result) ? result.slice(0, MAX_ROWS) : [];
  const names = rows.every(isRow) ? [...new Set(rows.flatMap(Object.keys))] : [];
  if (names.length === 0 || names.length > MAX_COLUMNS) {
    return h('pre.padded', { tabindex: 0 }, clip(JSON.stringify(result, null, 2), MAX_CHARS));
  }
  const columns = names.map((name) => [
    name,
    (row) => cell(row[name]),
    typeof rows[0][name] === 'number' ? 'number' : 'prose',
  ]);
  return [
    table(columns, rows, () => ({})),
    result.length > rows.length &&
      h('p.padded.muted', `The first ${MAX_ROWS} of ${count(result.length)} rows.`),
  ];
}

function cell(value) {
  return clip(typeof value === 'string' ? value : (JSON.stringify(value) ?? ''), MAX_CELL_CHARS);
}
