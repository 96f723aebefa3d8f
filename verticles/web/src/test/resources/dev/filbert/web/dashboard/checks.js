// What each *.check.js may use. They run in the dashboard's page, as the body of a function.
const faults = [];
const load = (module) => import(new URL(module, location.href));

function expect(what, actual, expected) {
  const [found, wanted] = [JSON.stringify(actual), JSON.stringify(expected)];
  if (found !== wanted && faults.length < 10) faults.push(`${what}: ${found}, not ${wanted}`);
}

let seed = 1;

/** A whole number below `bound`, from the same sequence in every run. */
function random(bound) {
  seed = (seed * 48271) % 2147483647;
  return seed % bound;
}
