// A program's result: a table when it is a list of rows, and otherwise JSON.
import { get, runPath } from '../client/api.js';
import { poll } from '../client/poll.js';
import { Numeral, spell, stringify } from '../client/verbatim.js';
import { h } from '../view/dom.js';
import { clip, count, plural } from '../view/format.js';
import { panel, table } from '../view/widgets.js';

const MAX_ROWS = 200;
const MAX_COLUMNS = 20;
const MAX_CSV_COLUMNS = 1000;
const MAX_CELL_CHARS = 500;
const MAX_CHARS = 20_000;

/** What a spreadsheet would run. It is the CSV sink's rule, so the CSV source can undo it. */
const FORMULA = /^[' ]*[-=+@＝＋－＠\t\r\n]/;

/** Tells a spreadsheet that the file is UTF-8. */
const BYTE_ORDER_MARK = '\uFEFF';

export class Result {
  #start;
  #view;

  constructor(run, signal, redraw) {
    const downloadButton = (label, download, write) => {
      // The file is only written when it is asked for.
      const onclick = () => {
        const href = URL.createObjectURL(new Blob([write()]));
        signal.addEventListener('abort', () => URL.revokeObjectURL(href));
        Object.assign(document.createElement('a'), { href, download }).click();
      };
      return h('button.small', { onclick }, label);
    };
    const load = async () => {
      const { result } = await get(`${runPath(run)}/result`, 'result');
      const names = columnsOf(result);
      const aside = h(
        'span.pager',
        Array.isArray(result) && h('span.muted', plural(result.length, 'row')),
        downloadButton('Download JSON', `${run}.json`, () => `${stringify(result)}\n`),
        names && downloadButton('Download CSV', `${run}.csv`, () => csv(names, result)),
      );
      this.#show(names?.length <= MAX_COLUMNS ? rows(names, result) : text(result), aside);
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

/** The names of all fields, if the result is a table. */
function columnsOf(result) {
  if (!Array.isArray(result) || !result.every((row) => row instanceof Map)) return null;
  const names = [...new Set(result.flatMap((row) => [...row.keys()]))];
  return names.length > 0 && names.length <= MAX_CSV_COLUMNS ? names : null;
}

const text = (result) => h('pre.padded', { tabindex: 0 }, clip(spell(result, '\n'), MAX_CHARS));

function rows(names, result) {
  const columns = names.map((name) => [
    name,
    (row) => clip(spell(row.get(name)), MAX_CELL_CHARS),
    result[0].get(name) instanceof Numeral ? 'number' : 'prose',
  ]);
  return [
    table(columns, result.slice(0, MAX_ROWS), () => ({})),
    result.length > MAX_ROWS &&
      h('p.padded.muted', `The first ${MAX_ROWS} of ${count(result.length)} rows.`),
  ];
}

function csv(names, result) {
  const cell = (value) => {
    if (value == null || value instanceof Numeral) return value?.text ?? '';
    return `"${spell(value).replace(FORMULA, "'$&").replaceAll('"', '""')}"`;
  };
  const lines = [names, ...result.map((row) => names.map((name) => row.get(name)))];
  return BYTE_ORDER_MARK + lines.map((values) => `${values.map(cell).join()}\n`).join('');
}
