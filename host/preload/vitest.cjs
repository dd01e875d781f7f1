// Loaded into each worker of Vitest. Adds the test's name to its requests to a node on loopback.
const options = process.env.NODE_OPTIONS?.replace(/^--require=\S*fueldbg-\S* ?/, "");
if (options) process.env.NODE_OPTIONS = options;
else delete process.env.NODE_OPTIONS;

const LOOPBACK = /^http:\/\/(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])(:\d+)?\/?$/;
const nodes = new Set();

function testName() {
  const test = globalThis.__vitest_worker__?.current;
  // Of tests that run side by side, Vitest names the one that began last.
  if (test?.type !== "test" || test.concurrent) return undefined;
  const names = [];
  for (let task = test; task && task !== test.file; task = task.suite) names.unshift(task.name);
  return [test.file?.name, ...names].filter(Boolean).join(" > ");
}

// Other servers use the same path, but do not get the queries with which the SDK begins.
const original = globalThis.fetch;
if (original) {
  globalThis.fetch = function fetch(url, init, ...rest) {
    try {
      const { origin } = new URL(url);
      if (LOOPBACK.test(origin) && /\b(nodeInfo|assembleTx|dryRun)\s*[({]/.test(init.body)) nodes.add(origin);
      const name = nodes.has(origin) && testName();
      if (name) {
        const headers = new Headers(init.headers);
        headers.set("x-fueldbg-test", encodeURIComponent(name.slice(0, 500)));
        init = { ...init, headers };
      }
    } catch {
      // It is no request of the SDK's.
    }
    return original.call(this, url, init, ...rest);
  };
}
