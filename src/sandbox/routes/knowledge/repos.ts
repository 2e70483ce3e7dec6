import { needs } from "../../access/guards.ts";
import { visibleAssets } from "../../access/viewpoint.ts";
import type { Call, Routes } from "../../http/call.ts";
import { anyObject, bodyOf } from "../../http/requests.ts";
import type { Repository } from "../../model.ts";
import { nameOf } from "../../simulation/records.ts";
import { firstOf, records } from "../../store.ts";
import { newDoc } from "./documents.ts";
import { policiesOf } from "./policies.ts";

const notesOf = records(({ platform }) => [
  {
    repo_key: "acme/storefront",
    profile: { language: "TypeScript", framework: "Express" } as object,
    docs: [
      newDoc("repodoc_1", platform.daysAgo(2), {
        title: "Where the storefront checks access",
        content:
          "Routes under /api pass through src/middleware/session.ts. Each handler checks ownership itself.",
        source_type: "system",
        source_id: "acme/storefront",
      }),
    ],
    insights: [{ text: "Settings in config/default.ts also apply in production." }],
    last_updated_at: platform.daysAgo(2),
  },
]);

export const repoKnowledgeRoutes: Routes = (api, platform) => {
  const read = needs("knowledge:read");

  /** A repository without notes has blank ones, which are kept once they are written to. */
  const notesIn = (call: Call) => {
    const wanted = call.req.param("repo");
    const isWanted = ({ id, full_name }: Repository): boolean => id === wanted || full_name === wanted;
    const repo_key = firstOf(visibleAssets(call, "repositories"), "Repository", isWanted).full_name;
    const blank = { repo_key, profile: {}, docs: [], insights: [], last_updated_at: platform.iso() };
    return notesOf(call).find((notes) => notes.repo_key === repo_key) ?? blank;
  };

  api.get("/knowledge/repos", read, (call) => {
    const names = visibleAssets(call, "repositories").map(nameOf);
    const repos = notesOf(call)
      .filter(({ repo_key }) => names.includes(repo_key))
      .map(({ repo_key, docs, last_updated_at }) => ({ repo_key, docs_count: docs.length, last_updated_at }));
    return call.json({ repos });
  });

  api.get("/knowledge/repos/:repo/entries", read, (call) => {
    const { repo_key, profile, docs, insights } = notesIn(call);
    const policies = policiesOf(call);
    const stats = { docs: docs.length, insights: insights.length, policies: policies.length };
    return call.json({ repo_key, profile, docs, insights, policies, stats });
  });

  api.patch("/knowledge/repos/:repo/profile", needs("knowledge:write"), async (call) => {
    const changes = await bodyOf(call, anyObject);
    const notes = notesIn(call);
    notes.profile = { ...notes.profile, ...changes };
    notes.last_updated_at = platform.iso();
    if (!notesOf(call).includes(notes)) notesOf(call).push(notes);
    return call.json({ repo_key: notes.repo_key, profile: notes.profile });
  });
};
