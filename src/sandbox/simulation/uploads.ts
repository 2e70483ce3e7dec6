import { fromBufferPromise } from "yauzl";
import { refuse } from "../http/call.ts";
import type { Workspace } from "../model.ts";
import type { Platform } from "../platform.ts";
import { records, withId } from "../store.ts";

export const MIB = 2 ** 20;
export const LIMITS = { zipped: 50 * MIB, file: 25 * MIB, unpacked: 250 * MIB, files: 20_000 };

export interface Contents {
  files: string[];
  /** Why the archive is not accepted. */
  problem?: string;
}

export interface Upload {
  id: string;
  file_name: string;
  file_size: number;
  category: string | null;
  status: "requested" | "uploaded" | "processing" | "completed" | "rejected";
  created_at: string;
  meta: { token: string; isSource: boolean; isUsed: boolean; contents: Contents };
}

export const uploadsOf = records<Upload>(() => []);

/** Refuses an upload that is unknown or not completed. */
export function readyUploads(platform: Platform, workspace: Workspace, ids: string[]): Upload[] {
  return ids.map((id) => {
    const upload = uploadNamed(platform, workspace, id);
    return upload.status === "completed"
      ? upload
      : refuse(409, `Upload ${id} is ${upload.status}, not completed`);
  });
}

export const uploadNamed = (platform: Platform, workspace: Workspace, id: string): Upload =>
  withId(uploadsOf(platform, workspace), id, `Upload ${id}`);

/** Goes by the archive's directory, and unpacks nothing. */
export async function contentsOf(archive: Buffer): Promise<Contents> {
  const files: string[] = [];
  const rejected = (problem: string): Contents => ({ files: [], problem });
  let unpacked = 0;
  try {
    for await (const { fileName, uncompressedSize } of (await fromBufferPromise(archive)).eachEntry()) {
      if (fileName.endsWith("/")) continue;
      files.push(fileName);
      unpacked += uncompressedSize;
      if (uncompressedSize > LIMITS.file) return rejected(`${fileName} is over ${LIMITS.file / MIB} MiB`);
      if (unpacked > LIMITS.unpacked) return rejected(`It unpacks to over ${LIMITS.unpacked / MIB} MiB`);
      if (files.length > LIMITS.files) return rejected(`It has over ${LIMITS.files} files`);
    }
  } catch (error) {
    return rejected(`It is no readable zip archive: ${(error as Error).message}`);
  }
  return files.length > 0 ? { files } : rejected("It has no files");
}
