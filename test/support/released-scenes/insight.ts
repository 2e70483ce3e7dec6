// Scenes of the released script: what the platform knows about a workspace.

const REPO = "--repo acme/storefront";

export async function insight({ json, columns }) {
  await columns("search shop");
  await json(
    "search shop",
    "analytics overview --range 90d",
    "analytics stats",
    "analytics scan-frequency --timezone Europe/Berlin",
  );
}

export async function supplyChain({ run, json, columns }) {
  await columns(
    `supply-chain findings ${REPO}`,
    `supply-chain components ${REPO}`,
    "containers list",
    "containers findings image_1",
    "containers registries list",
  );
  await run(`pentestctl supply-chain sbom ${REPO} --as spdx --output sbom.json`);
  await run("pentestctl containers sbom image_1 --output image.cdx.json");
  await json(
    "supply-chain summary",
    `supply-chain summary ${REPO}`,
    `supply-chain findings ${REPO}`,
    `supply-chain components ${REPO} --relationship direct`,
    `supply-chain policy ${REPO} --mode block`,
    `supply-chain scan ${REPO} --yes`,
    "containers summary",
    "containers list",
    "containers get image_1",
    "containers findings image_1 --status open",
    "containers components image_1",
    "containers scans image_1",
    "containers scan image_1",
    "containers registries list",
    "containers registries get registry_1",
    "containers registries repositories registry_1 --all",
    "containers registries versions registry_1 acme/shop",
    "containers registries verify registry_1",
    "containers registries webhook registry_1",
    "containers registries ecr-setup",
    "containers delete image_1 --yes",
    "containers registries delete registry_1 --yes",
  );
}

export async function chat({ run, json, columns }) {
  await columns("chat list", "chat findings chat_1", "chat files chat_1");
  await run("pentestctl chat download chat_1 --output files.zip");
  await json(
    "chat list",
    "chat get chat_1",
    "chat messages chat_1",
    "chat findings chat_1",
    "chat finding chat_1 chatvuln_1",
    "chat file-finding chat_1 chatvuln_1",
    "chat files chat_1",
    "chat approval chat_1 approval_1",
    "chat domains chat_1 --domain shop.acme.example",
    "chat credentials add chat_1 --scan scan_c104e751",
    "chat credentials list chat_1",
    "chat credentials clear chat_1 --yes",
    "chat share chat_1 --yes",
    "chat wake chat_1",
    "chat send chat_1 'Try the admin site too' --yes",
    "chat start 'Is the password reset safe?' --domain shop.acme.example --yes",
    "chat usage",
  );
}

export async function knowledge({ run, json, columns, file }) {
  await columns("knowledge list", "knowledge policies list", "knowledge sources list");
  file("profile.json", '{"summary": "The shop"}');
  await run("pentestctl knowledge repos update acme/storefront --input profile.json --json");
  await json(
    "knowledge list",
    "knowledge get 'Staging notes'",
    "knowledge add Payments --content 'Cards are test cards'",
    "knowledge update Payments --tags staging,shop",
    "knowledge delete Payments --yes",
    "knowledge policies list",
    "knowledge policies set no-mail 'Never send mail to real customers'",
    "knowledge policies delete no-mail --yes",
    "knowledge repos list",
    "knowledge repos get acme/storefront",
    "knowledge sources list",
    "knowledge sources documents source_1 --all",
    "knowledge sources delete source_1 --yes",
  );
}
