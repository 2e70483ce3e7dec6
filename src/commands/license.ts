import { showing } from "../cli/resource/reads.ts";

export default showing({
  summary: "Show the licence of a self-hosted install",
  operation: "license.get",
  requires: ["self-hosted"],
  title: "Licence",
  examples: ["pentestctl license"],
});
