import { cpSync, readFileSync } from "node:fs";
import { describe, expect } from "vitest";
import { sourceWorld } from "../domain/source/checkouts.ts";
import { testWith } from "../support/processes.ts";

const withGit = (name, body) => testWith(["git"], name, body);

describe("a scan that release 0.2.0 uploaded", () => {
  withGit("still serves as a baseline, and in a diff, for the folder of its name alone", async () => {
    const world = await sourceWorld();
    for (const name of ["shop", "bank"]) world.checkout(name);
    const { scan } = (await world.gate("shop")).json;
    world.acme.scans.at(-1).title = "Pentest of shop.zip";
    for (const finding of world.acme.findings.values())
      if (finding.scan_id === scan.id) finding.target = "shop.zip";
    const next = await world.gate("shop", `--baseline ${scan.id}`);
    expect([next.code, (await world.gate("bank", `--baseline ${scan.id}`)).code]).toEqual([0, 3]);
    expect((await world.ok(`scans diff ${scan.id} ${next.json.scan.id} --json`)).json).toMatchObject({
      new: [],
      gone: [],
    });
  });

  withGit("has a baseline file that excuses what it did", async () => {
    const world = await sourceWorld();
    for (const name of ["app", "bank"]) world.checkout(name);
    const path = new URL("../fixtures/released/0.2.0/baseline-upload.json", import.meta.url);
    const baseline = `--baseline ${world.file("base.json", readFileSync(path))}`;
    // The sandbox gives its first findings the recorded ids. These are to be matched by their hashes.
    await world.ok("scans start --domain shop.acme.example --wait");
    cpSync(world.file("app"), world.file("app@2"), { recursive: true });
    const codes = [];
    for (const name of ["app", "app@2", "bank"]) codes.push((await world.gate(name, baseline)).code);
    expect(codes).toEqual([0, 0, 3]);
  });
});
