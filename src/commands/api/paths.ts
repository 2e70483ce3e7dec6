import { OPERATIONS, unfilled } from "../../api/operations.ts";
import type { Completer } from "../../cli/input.ts";
import { union } from "../../input/sets.ts";

/** The paths that go on from what is typed, each as far as the next id. */
export const completePath: Completer = async (typed) => {
  const lead = typed.startsWith("/") ? "/" : "";
  const passed = typed.slice(lead.length).split("/").slice(0, -1);
  const methods = new Map<string, string[]>(typed.includes("/") ? [] : [["routes", ["List the routes"]]]);
  for (const { method, path } of OPERATIONS.map(unfilled).filter((route) => route.path.startsWith("/"))) {
    const parts = path.slice(1).split("/");
    if (!passed.every((word, at) => parts[at] === word || parts[at]?.startsWith("{"))) continue;
    const rest = parts.slice(passed.length).join("/");
    const word = lead + [...passed, rest.replace(/\/?\{.*/, "")].join("/");
    if (rest && !rest.startsWith("{"))
      methods.set(word, union(methods.get(word) ?? [], rest.includes("{") ? [] : [method]));
  }
  return [...methods].map(([word, all]) => [word, all.join(", ")]);
};
