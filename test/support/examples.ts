import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellWords } from "../../src/input/shell-words.ts";
import { addScan } from "../../src/sandbox/simulation/records.ts";
import { delivery, listener, SECRET } from "./listener.ts";
import { installed } from "./processes.ts";
import { recorder, rewrite } from "./servers.ts";
import { openTriage } from "./triage.ts";
import { logEvent } from "./webhooks.ts";
import { approve, storeSignIns, subscribe, until } from "./world.ts";

/** What a command that runs until Ctrl-C says once it has started. */
const IS_RUNNING = /Ctrl-C stops|"ready"|In another terminal/;

/** A sandbox with all that the examples speak of, and the line with its made-up addresses replaced. The account acme has every scope. */
export async function stage(example) {
  const world = await installed({ token: false });
  const { platform, tokens } = world.sandbox;
  storeSignIns(world, ["default", "acme"]);
  const [hook, receiver] = await Promise.all([recorder(), listener(world)]);
  await subscribe(world, `${hook.url}/pentest`);
  if (example.includes("webhooks replay")) {
    logEvent(world, world.acme.webhooks[0], { id: "5f0c2e9a-7b1d-4c58-9a36-d2e8b4f71c03" });
  }
  world.file("webhooks.yaml", `webhooks:\n  - {url: ${hook.url}/new, events: [scan.failed]}\n`);
  world.file("workspace.yaml", "repos: [{name: acme/mobile}]\npolicies: {no-mail: Never send mail}\n");
  await world.ok("scopes set minimal");
  addScan(world.acme, world.acme.domains);

  // So that the wiretap sees the upload too.
  world.tap.on(
    /uploads\/request/,
    rewrite((slot) => ({ ...slot, signed_url: slot.signed_url.replace(platform.url, world.url) })),
  );

  const { body, headers } = delivery(Date.now() - 2 * 3_600_000);
  world.file("body.json", body);
  world.file(
    "headers.txt",
    Object.entries(headers)
      .map((pair) => pair.join(": "))
      .join("\n"),
  );
  world.file("password.txt", "correct horse battery\n");
  world.file("provider.token", "glpat-example\n");
  world.file("profile.json", '{"summary": "The shop"}');
  world.file("token.txt", tokens.admin.meta.secret);
  world.file("my-ci-script.sh", "pentestctl scans list");
  if (!example.includes("webhooks create")) world.file("hook.secret", SECRET);
  for (const program of ["gh", "Add-Content"]) {
    writeFileSync(join(world.folder, "bin", program), "#!/bin/sh\ncat >/dev/null\n", { mode: 0o755 });
  }
  const needsProject = example.includes("vulns fix ");
  if (needsProject) await world.ok("sandbox project");
  const cwd = world.file(needsProject ? "payments-api" : ".");
  const line = example
    .replace(/(https:\/\/)?pentest\.example\.com/, world.url)
    .replace("https://hooks.example.com", hook.url)
    .replace("http://localhost:3000", receiver.url)
    .replace(/(webhooks listen|sandbox start)(?!.*--(port|poll))/, "$& --port 0");
  return Object.assign(world, { line, cwd, hook, receiver });
}

/** Approves a sign-in if one is asked for, and stops a command that runs until Ctrl-C. */
export async function runToItsEnd(world, env) {
  if (world.line.startsWith("pentestctl triage")) {
    const screen = await openTriage(world, world.line.replace("pentestctl triage", ""), { env });
    return screen.quit();
  }
  const shell = world.spawn(
    `set -o pipefail; cd "${world.cwd}"; ${world.line.includes(" | ") ? "" : "exec "}${world.line}`,
    env,
  );
  let result = null;
  let wasStopped = false;
  shell.done.then((ended) => {
    result = ended;
  });
  await until(async () => {
    const code = shell.stderr.match(/one-time code: (\S+)/)?.[1];
    if (code) await approve(world.sandbox.url, code);
    wasStopped ||= IS_RUNNING.test(shell.stdout + shell.stderr) && shell.kill("SIGINT");
    return result;
  });
  return { ...result, wasStopped };
}

/** The same in this process, which takes a third of the time, unless the line needs a shell or a real signal. */
export async function runQuickly(world, env) {
  if (/[|<>$&;#`]|^(?!pentestctl )| (login|sandbox|triage|listen|--follow|-f)\b/.test(world.line))
    return runToItsEnd(world, env);
  const before = process.cwd();
  process.chdir(world.cwd);
  return world
    .run(shellWords(world.line).slice(1), { env, cwd: world.cwd })
    .finally(() => process.chdir(before));
}
