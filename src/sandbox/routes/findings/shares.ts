import * as v from "valibot";
import { needs } from "../../access/guards.ts";
import type { Routes } from "../../http/call.ts";
import { notePage } from "../../http/page.ts";
import { filled, optionalBodyOf } from "../../http/requests.ts";
import type { Finding } from "../../model.ts";
import { stateFor } from "../../store.ts";
import { findingOf } from "./findings.ts";

interface Sharing {
  links: string[];
  hasPassword: boolean;
  revokedAt: string | null;
}

const sharingOf = stateFor<Finding, Sharing>(() => ({ links: [], hasPassword: false, revokedAt: null }));

export const shareRoutes: Routes = (api, platform) => {
  const [path, write] = ["/vulnerabilities/:id/share", needs("vulnerabilities:write")];

  api.get(path, needs("vulnerabilities:read"), (call) => {
    const { hasPassword, revokedAt } = sharingOf(findingOf(call));
    return call.json({ password_protected: hasPassword, revoked_at: revokedAt, access_requests: [] });
  });

  api.post(path, write, async (call) => {
    const sharing = sharingOf(findingOf(call));
    const { password } = await optionalBodyOf(call, v.object({ password: v.nullish(filled) }));
    if (password !== undefined) sharing.hasPassword = password !== null;
    const link = platform.secret("link");
    sharing.links.push(link);
    return call.json({ url: `${platform.url}/share/${link}`, password_protected: sharing.hasPassword }, 201);
  });

  api.delete(path, write, (call) => {
    Object.assign(sharingOf(findingOf(call)), { links: [], revokedAt: platform.iso() });
    return call.body(null, 204);
  });
};

/** The page behind a share link. It needs no token. */
export const sharedPageRoutes: Routes = (app, platform) => {
  app.get("/share/:link", (call) => {
    const finding = platform.workspaces
      .flatMap(({ findings }) => [...findings.values()])
      .find((one) => sharingOf(one).links.includes(call.req.param("link")));
    if (!finding) return call.html(notePage("No such link", "This link is unknown or revoked."), 404);
    if (sharingOf(finding).hasPassword) {
      return call.html(notePage("A shared finding", "This finding has a password."), 401);
    }
    return call.html(notePage(finding.title, finding.meta.detail.description));
  });
};
