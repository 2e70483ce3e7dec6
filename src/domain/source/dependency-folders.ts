import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** In exactly this case: `pods` is ordinary source in Ember and Kubernetes. */
const BY_NAME =
  /^(node_modules|bower_components|jspm_packages|web_modules|lua_modules|venv|(site|dist)-packages|__pycache__|__pypackages__|Pods|Carthage|elm-stuff|vcpkg_installed)$/;

/** What Go's tools, Composer and pip leave in a `vendor` folder. */
const IN_VENDOR = /^(modules\.txt|vendor\.json|github\.com|golang\.org|autoload\.php|.+\.dist-info)$/;

/** Whether a package manager made this folder. One called `vendor` is often the project's own code. */
export function isDependencyFolder(path: string): boolean {
  const name = basename(path);
  const has = (...below: string[]): boolean => existsSync(join(path, ...below));
  if (BY_NAME.test(name) || has("pyvenv.cfg") || has("conda-meta")) return true;
  // Bundler takes only a part of `vendor`, where Rails also keeps the project's assets.
  if (basename(dirname(path)) === "vendor" && /^(bundle|cache|ruby)$/.test(name) && has("../../Gemfile"))
    return true;
  return (
    name === "vendor" &&
    has() &&
    readdirSync(path).some((child) => IN_VENDOR.test(child) || has(child, ".cargo-checksum.json"))
  );
}
