// The package's main file loads its parts in a way that no bundler can follow.
declare module "jsonc-parser/lib/esm/main.js" {
  export * from "jsonc-parser";
}
