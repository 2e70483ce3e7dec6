// Each marked line must fail to compile. routes.test.ts runs the type checker on this file.

import { route } from "../../src/api/operations.ts";
import { defineCommand } from "../../src/cli/command.ts";
import { listing } from "../../src/cli/resource/reads.ts";
import { resource } from "../../src/cli/resource/verbs.ts";

route("deliveries.get", "wh_1", "del_1");
// @ts-expect-error: a mistyped key
route("deliverys.get", "wh_1", "del_1");
// @ts-expect-error: an id too few
route("deliveries.get", "wh_1");

const words = { summary: "", examples: [], empty: "" };
listing({ ...words, operation: "audit.list" });
// @ts-expect-error: this route does not say how it pages
listing({ ...words, operation: "license.get" });

const command = { summary: "", examples: [], input: {}, run: async () => {} };
defineCommand({ ...command, effect: "read", operations: ["scans.get"] });
// @ts-expect-error: a path in place of a key
defineCommand({ ...command, effect: "read", operations: ["GET /scans"] });

const thing = { noun: "thing", name: "name", example: "" };
resource({ ...thing, routes: "tokens" }).delete();
// @ts-expect-error: the table has no `tokens.get`
resource({ ...thing, routes: "tokens" }).get();
// @ts-expect-error: the table has no `things.list`
resource({ ...thing, routes: "things" });
