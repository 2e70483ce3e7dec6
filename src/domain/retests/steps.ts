import type { Session } from "../../cli/session.ts";
import type { Unlock } from "../../storage/locks.ts";

/** Keeps other runs on this machine from starting retests, so that none is bought twice. */
export const retestLock = (session: Session): Promise<Unlock> => session.lock("starting retests");
