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
