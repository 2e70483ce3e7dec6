import * as flag from "../../cli/flags.ts";
import { secretField, sentAs } from "../../cli/resource/fields.ts";
import { writing } from "../../cli/resource/writes.ts";
import { readPassword } from "../../input/password.ts";
import { findingArgument } from "./argument.ts";

export default writing({
  summary: "Create a public link to a finding",
  about:
    "Anyone who has the link can read the finding. A password covers all its links, earlier ones too. `vulns unshare` revokes them all.",
  operation: "shares.create",
  path: { id: findingArgument },
  fields: {
    secretFile: secretField("password", "a password for its links", readPassword),
    noPassword: sentAs(
      "password",
      flag.toggle("Remove the password from all the finding's links", { conflicts: ["secretFile"] }),
      () => null,
    ),
  },
  question: ({ subject, values }) =>
    `Let anyone with the link${values.password ? " and the password" : ""} read ${subject}?`,
  checkWith: ({ ids }) => ["vulns", "shares", ...ids],
  done: ({ subject }) => `Shared ${subject}`,
  examples: ["pentestctl vulns share 1 --secret-file password.txt --yes"],
});
