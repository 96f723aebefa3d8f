// The public HTTP API. Addresses are relative to the page, which may be under a mount prefix.
import { connection } from './connection.js';
import { parse } from './verbatim.js';

const TIMEOUT_MILLIS = 15_000;

/** A refusal by the server, or with status 0, no answer at all. */
export class Problem extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }

  /** Whether asking again could give another answer. */
  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export const apiUrl = (path) => new URL(`api/v1/${path}`, location.href);
export const runPath = (run) => `runs/${encodeURIComponent(run)}`;
export const stagePath = (run, stage) => `${runPath(run)}/stages/${encodeURIComponent(stage)}`;

/** Fields that are named `verbatim` hold users' JSON, which must not change on its way. */
export async function get(path, verbatim) {
  const text = await send('GET', path);
  return verbatim ? parse(text, verbatim) : JSON.parse(text);
}

export const post = async (path, body) =>
  JSON.parse((await send('POST', path, JSON.stringify(body))) || '{}');

/** Sends JSON text, and gives the text of the answer. */
export async function send(method, path, body) {
  let response;
  let text;
  try {
    response = await fetch(apiUrl(path), {
      method,
      body,
      headers: body ? { 'Content-Type': 'application/json' } : {},
      cache: 'no-store',
      signal: AbortSignal.timeout(TIMEOUT_MILLIS),
    });
    text = await response.text();
  } catch {
    connection.setLost(true);
    throw new Problem(0, 'Filbert does not answer.');
  }
  const fromFilbert = response.headers.get('Content-Type')?.includes('problem+json');
  // Any other server error is that of a proxy, which cannot reach Filbert either.
  connection.setLost(response.status >= 500 && !fromFilbert);
  if (response.ok) return text;
  if (response.status === 401) connection.dispatchEvent(new Event('unauthorized'));
  const detail = fromFilbert && JSON.parse(text).detail;
  throw new Problem(response.status, detail || `The server answered ${response.status}.`);
}
