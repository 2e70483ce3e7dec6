// All that a call without a proxy needs. undici's index takes several times as long to load, and these
// private paths are why its version is pinned.
export { default as buildConnector } from "undici/lib/core/connect.js";
export { default as Pool } from "undici/lib/dispatcher/pool.js";
