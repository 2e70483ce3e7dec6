import { randomUUID } from "node:crypto";
import type { Attachment } from "../http/attachments.ts";
import type { Call } from "../http/call.ts";
import { oneOf, queryOf } from "../http/requests.ts";

interface Package {
  name: string;
  version: string;
  ecosystem: string;
  /** Set only if it cannot be built from the name, version and ecosystem. */
  purl?: string;
}

const TOOL = "pentestctl-sandbox";

const purlOf = ({ ecosystem, name, version, purl }: Package): string =>
  purl ?? `pkg:${ecosystem}/${name.replace("@", "%40")}@${version}`;

function spdxOf(subject: string, packages: Package[], created: string): object {
  const rows = packages.map((one, index) => ({
    SPDXID: `SPDXRef-Package-${index + 1}`,
    name: one.name,
    versionInfo: one.version,
    downloadLocation: "NOASSERTION",
    filesAnalyzed: false,
    externalRefs: [
      { referenceCategory: "PACKAGE-MANAGER", referenceType: "purl", referenceLocator: purlOf(one) },
    ],
  }));
  return {
    spdxVersion: "SPDX-2.3",
    dataLicense: "CC0-1.0",
    SPDXID: "SPDXRef-DOCUMENT",
    name: subject,
    documentNamespace: `https://sandbox.example/spdx/${randomUUID()}`,
    // SPDX takes no fractions of a second.
    creationInfo: { created: created.replace(/\.\d+Z$/, "Z"), creators: [`Tool: ${TOOL}`] },
    packages: rows,
    relationships: rows.map(({ SPDXID }) => ({
      spdxElementId: "SPDXRef-DOCUMENT",
      relationshipType: "DESCRIBES",
      relatedSpdxElement: SPDXID,
    })),
  };
}

function cycloneDxOf(subject: string, packages: Package[], timestamp: string, type = "application"): object {
  return {
    bomFormat: "CycloneDX",
    specVersion: "1.6",
    serialNumber: `urn:uuid:${randomUUID()}`,
    version: 1,
    metadata: {
      timestamp,
      tools: { components: [{ type: "application", name: TOOL }] },
      component: { type, name: subject },
    },
    components: packages.map((one) => ({
      type: "library",
      name: one.name,
      version: one.version,
      purl: purlOf(one),
    })),
  };
}

interface Subject {
  id: string;
  name: string;
  type: "application" | "container";
}

/** The file in the format that the query asks for. */
export function sbomOf(call: Call, { id, name, type }: Subject, packages: Package[], at: string): Attachment {
  const { format = "cyclonedx" } = queryOf(call, { format: oneOf("spdx", "cyclonedx") });
  const sbom = format === "spdx" ? spdxOf(name, packages, at) : cycloneDxOf(name, packages, at, type);
  return { name: `${id}.${format}.json`, type: "application/json", content: JSON.stringify(sbom, null, 2) };
}
