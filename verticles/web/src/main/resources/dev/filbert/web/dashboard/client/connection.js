// What is known of the server: whether it answers ('change'), whether it still knows us
// ('unauthorized'), and what its clock says.
class Connection extends EventTarget {
  lost = false;
  #clockOffset = 0;

  setLost(lost) {
    if (lost === this.lost) return;
    this.lost = lost;
    this.dispatchEvent(new Event('change'));
  }

  setNow(serverMillis) {
    this.#clockOffset = serverMillis - Date.now();
  }

  now() {
    return Date.now() + this.#clockOffset;
  }
}

export const connection = new Connection();

/** How long a run, job or stage took, or has taken so far. */
export function elapsed({ started, ended }) {
  return started ? Math.max(0, (ended ?? connection.now()) - started) : 0;
}
