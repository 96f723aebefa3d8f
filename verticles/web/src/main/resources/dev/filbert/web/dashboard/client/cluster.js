// The executors and pools, which every page shares. Asking for them each second is also how a
// page with nothing else to ask notices a lost connection.
import { get } from './api.js';
import { poll } from './poll.js';

export const cluster = Object.assign(new EventTarget(), { state: null, problem: null });

export function watchCluster(signal) {
  poll(
    signal,
    async () => {
      cluster.state = await get('executors');
    },
    (problem) => {
      cluster.problem = problem;
      cluster.dispatchEvent(new Event('change'));
    },
  );
}
