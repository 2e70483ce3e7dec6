import { every } from "hono/combine";
import * as v from "valibot";
import { needs, unrestricted } from "../../access/guards.ts";
import type { Routes } from "../../http/call.ts";
import { contains, hasAll } from "../../http/filters.ts";
import {
  anyObject,
  bodyOf,
  filled,
  optionalText,
  optionalTexts,
  queryOf,
  whole,
} from "../../http/requests.ts";
import { named, records, remove } from "../../store.ts";

const Written = v.object({
  title: filled,
  content: filled,
  tags: optionalTexts,
  metadata: v.optional(anyObject),
});

type Origin = { source_type?: "manual" | "system"; source_id?: string };

export function newDoc(id: string, updated_at: string, fields: v.InferOutput<typeof Written> & Origin) {
  const { title, content, tags = [], metadata = {}, source_type = "manual", source_id = null } = fields;
  return {
    id,
    title,
    content,
    source_type,
    source_id,
    tags,
    severity: null,
    status: "active",
    metadata,
    updated_at,
  };
}

const docsOf = records(({ platform }) => [
  newDoc("doc_1", platform.daysAgo(20), {
    title: "Staging notes",
    content: "Staging is rebuilt every night at 03:00 UTC.\nIts payments go to a test gateway.",
    tags: ["staging"],
  }),
  newDoc("doc_2", platform.daysAgo(2), {
    title: "How the shop signs customers in",
    content: "A session is a signed cookie. Staff use single sign-on at admin.acme.example.",
    tags: ["auth"],
    source_type: "system",
  }),
]);

export const knowledgeRoutes: Routes = (api, platform) => {
  const write = every(needs("knowledge:write"), unrestricted);

  api.get("/knowledge", needs("knowledge:read"), (call) => {
    const { search, limit, ...exact } = queryOf(call, {
      source_type: optionalText,
      search: optionalText,
      limit: whole(60, 1000),
    });
    const matches = docsOf(call)
      .filter((doc) => hasAll(doc, exact) && contains(`${doc.title}\n${doc.content}`, search))
      .reverse();
    return call.json({ docs: matches.slice(0, limit), total: matches.length });
  });

  api.post("/knowledge", write, async (call) => {
    const body = await bodyOf(call, Written);
    const doc = newDoc(platform.id("doc"), platform.iso(), body);
    docsOf(call).push(doc);
    return call.json({ doc }, 201);
  });

  api.patch("/knowledge/:id", write, async (call) => {
    const doc = named(call, docsOf(call), "Document");
    Object.assign(doc, await bodyOf(call, v.partial(Written)), { updated_at: platform.iso() });
    return call.json({ doc });
  });

  api.delete("/knowledge/:id", write, (call) => {
    remove(docsOf(call), named(call, docsOf(call), "Document"));
    return call.json({ success: true });
  });
};
