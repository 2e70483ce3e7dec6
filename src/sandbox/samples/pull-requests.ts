export const DEFAULT_BRANCH = "main";

const open = (number: number, title: string, head_branch: string) => ({
  number,
  title,
  state: "open",
  head_branch,
  base_branch: DEFAULT_BRANCH,
});

/** Every repository has these. */
export const PULL_REQUESTS = [
  open(41, "Import avatars from a URL", "feature/avatar-import"),
  open(42, "Let staff preview remote images", "feature/image-preview"),
  open(7, "Correct the wording of receipts", "fix/receipt-wording"),
  open(13, "Vendor the whole toolchain", "chore/vendor-toolchain"),
];

export const BRANCHES = [DEFAULT_BRANCH, "develop", ...PULL_REQUESTS.map(({ head_branch }) => head_branch)];

/** Every number names a pull request, so that a script can be tried with its real ones. */
export function pullRequest(wanted: number) {
  return (
    PULL_REQUESTS.find(({ number }) => number === wanted) ??
    open(wanted, `Change ${wanted}`, `change-${wanted}`)
  );
}

export const pullRequestUrl = (repository: string, number: number): string =>
  `https://git.sandbox.example/${repository}/pull/${number}`;
