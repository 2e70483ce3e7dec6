const oneOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

/** Where tools keep logins, and version control all that was ever committed. */
const KEY_FOLDERS = oneOf(".ssh .gnupg .aws .kube .terraform .git .hg .svn");

export const isKeyFolder = (name: string): boolean => KEY_FOLDERS.has(name.toLowerCase());

const ARCHIVES = oneOf(`
  zip zipx tar gz tgz bz2 tbz tbz2 xz txz zst tzst lz lz4 lzma br 7z rar cab cpio iso dmg
  jar war ear aar apk aab ipa whl egg gem nupkg crate phar asar vsix xpi deb rpm`);

const SOURCE_CODE = oneOf(`
  js jsx mjs cjs ts tsx mts cts vue svelte astro coffee py pyi pyx rb erb rake php go rs zig nim cr
  c h cc cpp cxx hh hpp m mm swift java kt kts scala groovy gradle clj cljs cljc cs fs vb cshtml razor aspx jsp
  dart lua pl pm r jl ex exs heex erl hrl hs ml mli elm sol sh bash zsh fish ps1 psm1 bat cmd nix cmake
  tf bicep rego sql proto graphql gql html htm css scss sass less hbs ejs twig md mdx rst adoc`);

const KEY_ENDINGS = oneOf(`
  env envrc pem der jwk key p12 pfx pkcs12 p8 pk8 pkcs8 jks jceks bks keystore ppk kdbx kdb keychain keytab snk gpg pgp ovpn
  tfstate tfvars kubeconfig secret secrets token credentials htpasswd publishsettings`);

const STAGES = "local|dev|development|test|testing|qa|uat|ci|stage|staging|prod|production|live";
const DATA = `json|jsonc|json5|ya?ml|toml|ini|cfg|conf|config|properties|xml|plist|csv|tsv|txt|db|enc|${STAGES}`;

const BACKUP = /([._ -](bak|backup|old|orig|save|copy|tmp|swp|\d+)| \(\d+\)|[~#. ])$/;

/** What Explorer, in any language, Finder and browsers put ahead of the ending: ` - Copy`, ` copy 2`, ` (1)`. */
const COPY_SUFFIX = /( - [^.]*| copy( \d+)?| ?\(\d+\))(?=\.|$)/gi;

const KEY_NAMES = [
  /^(dot|_)?env(rc|[_-]?file)?(\.|$)/,
  new RegExp(`^(env[_-](${STAGES})|(${STAGES})[_-]env)(\\.|$)`),
  /(^|[._-])id_(rsa|dsa|ecdsa|ed25519|xmss)/,
  /^ssh_host_\w+_key$/,
  /kube[._-]?config/,
  /service[._-]?account.*\.json$|firebase-adminsdk.*\.json$/,
  /^[._]?(netrc|pgpass|htpasswd|npmrc|pypirc|s3cfg|dockercfg|vault[_-](token|pass(word)?))(\.|$)/,
  new RegExp(`(secrets?|credentials?|creds|(api|access|private)[_-]?keys?)([._-].*)?\\.(${DATA})$`),
  /^[^.]*(secrets?|credentials?|creds|(api|access|private|deploy)[_-]?keys?)$/,
  /^(passwords?|token)(\.(txt|csv))?$|^token\.json$/,
];

/** `server.key.old.2` is still a key, and `secrets.ts~` still source code. */
function withoutBackupEndings(name: string): string {
  let plain = name.toLowerCase();
  while (BACKUP.test(plain)) plain = plain.replace(BACKUP, "");
  return plain;
}

const endingsOf = (name: string): string[] => name.split(".").slice(1);

export const isSourceCode = (name: string): boolean =>
  SOURCE_CODE.has(endingsOf(withoutBackupEndings(name)).at(-1) ?? "");

export function isKeyName(name: string): boolean {
  const original = name.replace(COPY_SUFFIX, "");
  return namesKey(name) || (original !== name && namesKey(original));
}

function namesKey(name: string): boolean {
  if (/^\.env(rc)?($|[._-])/i.test(name)) return true;
  const plain = withoutBackupEndings(name);
  const endings = endingsOf(plain);
  if (isSourceCode(name)) return false;
  return (
    endings.some((ending) => KEY_ENDINGS.has(ending.replace(/[_ -].*/s, ""))) ||
    KEY_NAMES.some((pattern) => pattern.test(plain.replace(/^\./, "")))
  );
}

export const isArchiveName = (name: string): boolean =>
  ARCHIVES.has(endingsOf(withoutBackupEndings(name)).at(-1) ?? "");
