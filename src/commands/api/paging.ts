import { OPERATIONS, unfilled } from "../../api/operations.ts";
import { omit } from "../../cli/steps/answer.ts";
import { usageError } from "../../errors.ts";
import { fitsTemplate } from "../../http/address.ts";
import type { Api, ApiRequest, Query } from "../../http/client.ts";
import { type List, openList } from "../../http/lists.ts";
import { COUNTED } from "../../http/paging-styles.ts";
import type { Row } from "../../http/rows.ts";
import { parseInteger } from "../../input/values.ts";
import { present } from "../../terminal/words.ts";

/** The paging parameters are the pager's to send, so those that were typed are taken out of the request. */
export function everyPage(api: Api, { path, query = {}, headers }: ApiRequest): List<Row> {
  const [bare = "", search] = path.split(/\?(.*)/s);
  // A route that is not known as a list must page as the main lists do, or it is refused as no list.
  const known = OPERATIONS.map(unfilled).find((list) => list.paging && fitsTemplate(list.path, bare));
  const { paging = COUNTED } = known ?? {};
  const { place, size } = paging;

  const inPath = new URLSearchParams(search);
  const typed = (name = ""): string[] => [inPath.getAll(name), query[name] ?? []].flat().map(String);
  if (typed(place).some((start) => start !== (place === "page" ? "1" : "0"))) {
    throw usageError(`--paginate reads every page, so it takes no ${place}`);
  }
  const [pageSize] = size
    ? typed(size[0]).map((one) => Math.min(parseInteger(one, size[0], 1, 1e9), size[1]))
    : [];
  const taken = present([place, size?.[0]]);
  for (const name of taken) inPath.delete(name);
  const rest = inPath.size > 0 ? `${bare}?${inPath}` : bare;
  const options = { query: omit(query, taken) as Query, headers, pageSize };
  return openList(api, { path: rest, paging }, options);
}
