import { every } from "hono/combine";
import { needs, unrestricted } from "../../access/guards.ts";
import { type Call, type Routes, withoutMeta } from "../../http/call.ts";
import { contains } from "../../http/filters.ts";
import { byCursor } from "../../http/paging.ts";
import { oneOf, optionalText, queryOf } from "../../http/requests.ts";
import { named, records, remove } from "../../store.ts";

const PAGE_SIZE = 25;
const TOPICS = ["Runbook", "Design review", "Incident report"];

const sourcesOf = records(({ platform }) => [
  {
    id: "source_1",
    provider: "confluence",
    name: "Engineering wiki",
    note: "Architecture and runbooks",
    connected_at: platform.daysAgo(50),
    meta: {
      documents: Array.from({ length: 30 }, (_, index) => ({
        id: `page_${index + 1}`,
        title: `${TOPICS[index % TOPICS.length]} ${index + 1}`,
        url: `https://wiki.acme.example/pages/${index + 1}`,
        updatedAt: platform.daysAgo(index + 1),
      })),
    },
  },
]);

export const sourceRoutes: Routes = (api) => {
  const read = every(needs("knowledge:read"), unrestricted);
  const sourceOf = (call: Call) => named(call, sourcesOf(call), "Source");

  api.get("/knowledge/sources", read, (call) => call.json({ sources: sourcesOf(call).map(withoutMeta) }));

  api.get("/knowledge/sources/:id/documents", read, (call) => {
    const { search } = queryOf(call, { search: optionalText, refresh: oneOf("true", "1") });
    const matches = sourceOf(call).meta.documents.filter(({ title }) => contains(title, search));
    const { rows, next } = byCursor(call, matches, PAGE_SIZE);
    return call.json({ documents: rows, nextCursor: next });
  });

  api.delete("/knowledge/sources/:id", needs("knowledge:write"), (call) => {
    remove(sourcesOf(call), sourceOf(call));
    return call.json({ deleted: true, grant_revoked: true });
  });
};
