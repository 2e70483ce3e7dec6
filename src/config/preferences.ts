import { resolve } from "node:path";
import type { Provider } from "../api/tickets.ts";
import { BUILT_IN_PROFILES, isSameName, type Profile } from "../auth/profiles.ts";
import { CliError, Exit } from "../errors.ts";
import type { Entries } from "./entries.ts";
import { INHERITED, type Key, profileIn, type SomeValues, type Values } from "./keys.ts";
import { folderAt, type ProjectSearch, searchProject } from "./project-search.ts";
import { UserFile } from "./user-file.ts";

export interface Setting<K extends Key = Key> {
  key: K;
  value: Values[K];
  source: "flag" | "variable" | "project" | "user";
  /** The name of the flag or the variable, or the path of the file. */
  from: string;
}

type ProjectEntries = Entries & { path: string; isNearest: boolean };

const filesIn = ({ path, outer }: ProjectSearch): string[] => (path ? [path, ...outer] : []);

/** The settings in force. A flag beats a variable, then the project, then the user's config. */
export class Preferences {
  /** Strongest first, with those that another beats. */
  readonly all: Setting[];
  readonly errors: CliError[];
  readonly warnings: string[];

  /**
   * `given` is what flags and variables say, strongest first. The project of the path `governed` holds too, ahead of
   * the working folder's. It never fails: what is wrong is in `errors`.
   */
  static async load(
    given: Setting[],
    cwd: () => string,
    configFolder: string,
    governed?: string,
  ): Promise<Preferences> {
    const project = searchProject(cwd);
    const other = governed ? searchProject(() => folderAt(resolve(cwd(), governed))) : undefined;
    const searches = other ? [other, project] : [project];
    const ofProject: ProjectEntries[] = [];
    for (const path of new Set(searches.flatMap(filesIn))) {
      const entries = (await import("./project-file.ts")).readProjectFile(path);
      ofProject.push({ ...entries, path, isNearest: searches.some((search) => search.path === path) });
    }
    const foreign = [...new Set(searches.flatMap((search) => search.foreign))];
    const preferences = new Preferences(
      given,
      { ...project, foreign },
      ofProject,
      new UserFile(configFolder),
    );
    if (other?.path) preferences.#requireOnePlace(ofProject, filesIn(other));
    return preferences;
  }

  private constructor(
    given: Setting[],
    readonly project: ProjectSearch,
    ofProject: ProjectEntries[],
    readonly userFile: UserFile,
  ) {
    const ofUser = userFile.read();
    this.errors = [...ofProject, ofUser].flatMap(({ errors }) => errors);
    this.warnings = [
      ...project.foreign.map((path) => `${path} belongs to another user, so it is ignored`),
      ...(ofProject[0]?.warnings ?? []),
      ...ofUser.warnings,
    ];
    const users = this.#withoutRedefinitions(settingsOf(ofUser.values, "user", userFile.path), []);
    const projects = ofProject
      .flatMap(({ values, path, isNearest }) =>
        settingsOf(values, "project", path).filter(({ key }) => isNearest || INHERITED.includes(key)),
      )
      .filter(({ key }, at, all) => at === all.findIndex((nearer) => nearer.key === key));
    this.all = [...given, ...this.#withoutRedefinitions(projects, users), ...users];
  }

  get<K extends Key>(key: K): Setting<K> | undefined {
    return this.#each(key)[0];
  }

  /** What one source says, even where another beats it. */
  of<K extends Key>(source: Setting["source"], key: K): Setting<K> | undefined {
    return this.#each(key).find((setting) => setting.source === source);
  }

  /** Set while read-only mode is on. */
  get readOnly(): Setting<"read-only"> | undefined {
    const setting = this.get("read-only");
    return setting?.value ? setting : undefined;
  }

  /** A collection is an id of one provider's, so it applies only with the provider that is stored beside it. */
  collectionFor(provider: Provider | undefined): Setting<"collection"> | undefined {
    return this.#each("collection").find(
      ({ source }) => provider && this.of(source, "provider")?.value === provider,
    );
  }

  /** The built-in profiles, and then the user's and the project's own. */
  get profiles(): Profile[] {
    const usersFirst = this.all.toSorted(
      (a, b) => Number(a.source === "project") - Number(b.source === "project"),
    );
    const own = usersFirst.flatMap(({ key, value, source, from }): Profile[] => {
      const name = profileIn(key);
      if (name === undefined || !Array.isArray(value)) return [];
      const isProjects = source === "project";
      const purpose = isProjects ? "This project's own" : "Your own";
      return [{ name, purpose, scopes: value, projectFile: isProjects ? from : undefined }];
    });
    const builtIn = BUILT_IN_PROFILES.filter(
      ({ name, yields }) => !yields || !own.some((one) => isSameName(one.name, name)),
    );
    return [...builtIn, ...own];
  }

  #each<K extends Key>(key: K): Setting<K>[] {
    return this.all.filter((setting): setting is Setting<K> => setting.key === key);
  }

  /** Two projects that hold for one run must not send it to different places. `first` are the files of one of them. */
  #requireOnePlace(all: ProjectEntries[], first: string[]): void {
    for (const key of ["workspace", "account"] as const) {
      const { source, value, from } = this.get(key) ?? {};
      const other = all.find(({ path, values }) => values[key] && !first.includes(path));
      if (source !== "project" || !other || other.values[key]?.toLowerCase() === value?.toLowerCase())
        continue;
      const message = `${from} names the ${key} ${value}, but ${other.path} names ${other.values[key]}`;
      this.errors.push(
        new CliError(Exit.signIn, "project_conflict", message, { fix: `choose one with --${key}` }),
      );
    }
  }

  /** A name that the user knows must never come to mean more than it did. */
  #withoutRedefinitions(settings: Setting[], earlier: Setting[]): Setting[] {
    const taken = [
      ...BUILT_IN_PROFILES.flatMap(({ name, yields }) => (yields ? [] : name)),
      ...earlier.flatMap(({ key }) => profileIn(key) ?? []),
    ];
    return settings.filter(({ key, value, from }) => {
      const name = profileIn(key);
      if (name === undefined) return true;
      const known = taken.find((other) => isSameName(other, name));
      const isCopy = earlier.some((other) => other.key === key && String(other.value) === String(value));
      if (known && !isCopy)
        this.warnings.push(`${from}: you have a profile ${known} already, so this one is ignored`);
      taken.push(name);
      return !known;
    });
  }
}

function settingsOf(values: SomeValues, source: Setting["source"], from: string): Setting[] {
  return Object.entries(values).map(([key, value]) => ({ key, value, source, from }) as Setting);
}
