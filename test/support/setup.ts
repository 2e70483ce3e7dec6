import fc from "fast-check";

// No test may reach a real platform, whatever the shell that runs them has exported.
for (const name of Object.keys(process.env)) {
  if (/^PENTESTCTL_/i.test(name)) delete process.env[name];
}

fc.configureGlobal({ seed: 20260301, numRuns: 300 });
