import { randomUUID } from "node:crypto";

// What every scan finds in an image.

export const LAYERS = [
  { digest: `sha256:${"1a".repeat(32)}`, size_bytes: 29_100_000, command: "ADD rootfs.tar.xz /" },
  { digest: `sha256:${"2b".repeat(32)}`, size_bytes: 84_300_000, command: "RUN npm ci" },
];

export const COMPONENTS = [
  { name: "openssl", version: "3.0.11", ecosystem: "deb", purl: "pkg:deb/debian/openssl@3.0.11" },
  { name: "express", version: "4.19.2", ecosystem: "npm", purl: "pkg:npm/express@4.19.2" },
  { name: "lodash", version: "4.17.20", ecosystem: "npm", purl: "pkg:npm/lodash@4.17.20" },
].map((fields, index) => ({ id: `package_${index + 1}`, ...fields }));

export const IMAGE_FINDINGS = [
  { title: "CVE-2021-23337 in lodash 4.17.20", type: "known_vulnerability", severity: "high", state: "open" },
  { title: "A registry token is left in /root/.npmrc", type: "secret", severity: "critical", state: "fixed" },
  { title: "The container runs as root", type: "misconfiguration", severity: "medium", state: "open" },
  { title: "A newer base image exists", type: "base_image_outdated", severity: "info", state: "ignored" },
].map((fields, index) => ({ id: `imagevuln_${index + 1}`, ...fields }));

export const IMAGE_SBOMS = {
  cyclonedx: (name: string, timestamp: string): object => ({
    bomFormat: "CycloneDX",
    specVersion: "1.6",
    version: 1,
    metadata: { timestamp, component: { type: "container", name } },
    components: COMPONENTS.map(({ name, version, purl }) => ({ type: "library", name, version, purl })),
  }),
  spdx: (name: string, timestamp: string): object => ({
    spdxVersion: "SPDX-2.3",
    dataLicense: "CC0-1.0",
    SPDXID: "SPDXRef-DOCUMENT",
    name,
    documentNamespace: `https://sandbox.example/spdx/${randomUUID()}`,
    creationInfo: { created: timestamp.replace(/\.\d+/, ""), creators: ["Tool: sandbox"] },
    packages: COMPONENTS.map(({ name, version }) => ({
      SPDXID: `SPDXRef-${name}`,
      name,
      versionInfo: version,
      downloadLocation: "NOASSERTION",
    })),
  }),
};
