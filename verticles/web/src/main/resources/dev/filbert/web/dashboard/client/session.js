// The token or one-time code is exchanged for a cookie that scripts cannot read, and is not kept.
import { runLink } from '../router.js';
import { get, post, send } from './api.js';
import { connection } from './connection.js';
import { sleep } from './poll.js';

const RETRY_MILLIS = 1000;

export const signIn = (token) => post('session', { token });

export function signOut() {
  send('DELETE', 'session').then(
    () => connection.dispatchEvent(new Event('unauthorized')),
    () => {}, // The session goes on, and the notice of a lost connection says why.
  );
}

/** Gives the session, with a signal that aborts at its end. Calls `ask` while there is none. */
export async function awaitSession(ask) {
  let problem = await redeemLink();
  for (;;) {
    try {
      const session = await get('session');
      const life = new AbortController();
      connection.addEventListener('unauthorized', () => life.abort(), { once: true });
      return { ...session, signal: life.signal };
    } catch (error) {
      if (error.passing) {
        await sleep(RETRY_MILLIS);
      } else {
        await ask(error.status === 401 ? problem : error.message);
        problem = 'The token is right, but the browser did not keep the cookie. Allow cookies.';
      }
    }
  }
}

/** Uses the code of a one-time link, if the address is one, and tells what went wrong. */
async function redeemLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (!link.has('code')) return null;
  history.replaceState(null, '', link.has('run') ? runLink(link.get('run')) : '#/runs');
  try {
    await post('session', { code: link.get('code') });
    return null;
  } catch (error) {
    return error.status === 401 ? 'That link has been used or has expired.' : error.message;
  }
}
