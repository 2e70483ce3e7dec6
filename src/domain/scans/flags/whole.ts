import * as flag from "../../../cli/flags.ts";

// The flags that accept a scan whose findings may not be all.

export const noRequireLogin = flag.toggle("Accept a scan that could not sign in to its target");

export const allowPartial = flag.toggle("Go on even if some of the scan's findings cannot be read");
