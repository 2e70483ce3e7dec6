import { needs } from "../../access/guards.ts";
import { attach } from "../../http/attachments.ts";
import { type Call, found, type Routes, refuse, withoutMeta } from "../../http/call.ts";
import { contains } from "../../http/filters.ts";
import { byOffset } from "../../http/paging.ts";
import { oneOf, optionalText, queryOf } from "../../http/requests.ts";
import type { Repository } from "../../model.ts";
import { reviewsOf } from "../../simulation/reviews.ts";
import {
  COMPONENTS,
  type Component,
  policyOf,
  type Snapshot,
  snapshotsOf,
  tallyOf,
} from "../../simulation/supply-chain.ts";
import { sbomOf } from "../../views/bills-of-materials.ts";
import { repositoryOf } from "../assets/assets.ts";

export const OF_REPOSITORY = "/repositories/:id/supply-chain";

const COMPONENT_QUERY = {
  component_id: optionalText,
  ecosystem: optionalText,
  status: optionalText,
  relationship: oneOf("direct", "transitive"),
  source_file: optionalText,
  q: optionalText,
  changed: oneOf("true", "false"),
};

interface Inventory {
  snapshot: Snapshot | null;
  components: Component[];
}

/** The latest, or the one that the query names. A review's id names its pull request's job, which has no snapshot. */
export function inventoryOf(
  { var: { workspace } }: Call,
  repository: Repository,
  { job_id, snapshot_id }: Record<string, string> = {},
): Inventory {
  if (reviewsOf(workspace).some(({ id, meta }) => id === job_id && meta.repository === repository)) {
    return { snapshot: null, components: COMPONENTS };
  }
  const snapshot = snapshotsOf(workspace, repository).findLast(
    (one) => (!job_id || one.job_id === job_id) && (!snapshot_id || one.id === snapshot_id),
  );
  if (job_id || snapshot_id) found(snapshot, job_id ? "Job" : "Snapshot");
  return { snapshot: snapshot ?? null, components: snapshot ? COMPONENTS : [] };
}

export function summaryOf(repository: Repository, { components, snapshot }: Inventory): object {
  return { ...tallyOf(components), policy: policyOf(repository), snapshot };
}

function findingOf(component: Component, snapshot: Snapshot | null): object {
  const { id, name, version, relationship, manifest_path, meta } = component;
  const seen = snapshot?.created_at ?? null;
  return {
    id: snapshot && `issue_${snapshot.repository_id}_${id}`,
    ...meta.issue,
    package_name: name,
    package_version: version,
    status: "open",
    manifest_path,
    direct: relationship === "direct",
    source: snapshot && "sandbox",
    first_seen_at: seen,
    last_seen_at: seen,
    component_id: id,
  };
}

const componentRow = (component: Component): object => ({
  ...withoutMeta(component),
  highest_open_severity: component.meta.issue?.severity ?? null,
});

const fits = (value: string, wanted: string | undefined): boolean => !wanted || value === wanted;

export const inventoryRoutes: Routes = (api, platform) => {
  const read = needs("supply_chain:read");
  const askedFor = (call: Call): Inventory => inventoryOf(call, repositoryOf(call), call.req.query());

  api.get(`${OF_REPOSITORY}/summary`, read, (call) =>
    call.json(summaryOf(repositoryOf(call), askedFor(call))),
  );

  api.get(`${OF_REPOSITORY}/findings`, read, (call) => {
    const { snapshot, components } = askedFor(call);
    const wanted = components.filter(
      ({ id, meta }) => meta.issue && fits(id, call.req.query("component_id")),
    );
    return call.json({ snapshot, findings: wanted.map((component) => findingOf(component, snapshot)) });
  });

  api.get(`${OF_REPOSITORY}/components`, read, (call) => {
    const { snapshot, components } = askedFor(call);
    const query = queryOf(call, COMPONENT_QUERY);
    const matches = components.filter(
      (one) =>
        fits(one.id, query.component_id) &&
        fits(one.ecosystem, query.ecosystem) &&
        fits(one.status, query.status) &&
        fits(one.relationship, query.relationship) &&
        fits(one.manifest_path, query.source_file) &&
        // Only a pull request changes anything, and it brings the suspicious package.
        fits(String(!snapshot && one.status === "suspicious"), query.changed) &&
        contains(one.name, query.q),
    );
    const { rows, ...meta } = byOffset(call, matches, 100, 1000);
    return call.json({ snapshot, components: rows.map(componentRow), meta });
  });

  api.get(`${OF_REPOSITORY}/sbom`, read, (call) => {
    const { id, full_name } = repositoryOf(call);
    const { snapshot, components } = askedFor(call);
    if (components.length === 0) refuse(404, `${full_name} has had no supply-chain scan`);
    const at = snapshot?.created_at ?? platform.iso();
    return attach(call, sbomOf(call, { id, name: full_name, type: "application" }, components, at));
  });
};
