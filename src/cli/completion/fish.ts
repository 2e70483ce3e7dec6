import { type CompletionTable, entries, GENERATED } from "./table.ts";

const quote = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;

function cases(table: CompletionTable): string {
  return entries(table, ([word, help]) => word + (help && `\t${help}`))
    .map(
      ([key, words]) =>
        `        case ${quote(key)}\n            ${words.length > 0 ? `printf '%s\\n' ${words.map(quote).join(" ")}` : "true"}`,
    )
    .join("\n");
}

export const fish = (table: CompletionTable): string => `# ${GENERATED}

function __pentestctl_lookup
    switch $argv[1]
${cases(table)}
        case '*'
            return 1
    end
end

function __pentestctl_values -a command_path flag
    __pentestctl_lookup "$command_path|$flag"; or __pentestctl_lookup "any|$flag"
end

function __pentestctl_complete
    set -l command_path ''
    set -l flag ''
    set -l lead ''
    set -l typed (commandline -ct)
    for word in (commandline -opc)[2..]
        set -l longer (string trim -- "$command_path $word")
        if test -n "$flag"
            set flag ''
        else if test "$word" = --
            return
        else if string match -qr -- '^-.' $word
            __pentestctl_values "$command_path" $word >/dev/null; and set flag $word
        else if __pentestctl_lookup "$longer|-" >/dev/null
            set command_path $longer
        end
    end
    if test -z "$flag"; and string match -q -- '--*=*' "$typed"
        set -l parts (string split -m1 = -- $typed)
        set flag $parts[1]
        set lead "$flag="
        set typed $parts[2]
    end

    set -l found
    if test -n "$flag"
        set found (__pentestctl_values "$command_path" $flag)
    else if string match -q -- '-*' "$typed"
        set found (__pentestctl_lookup "$command_path|-"; __pentestctl_lookup 'any|-')
    else
        set found (__pentestctl_lookup "$command_path|")
    end

    switch "$found[1]"
        case @file
            set found (__fish_complete_path "$typed")
        case @account
            set found (pentestctl accounts list --all 2>/dev/null | string split -f1 \\t)
        case '*'
            set lead "$lead"(string replace -r -- '[^,]*$' '' "$typed")
    end
    for word in $found
        printf '%s%s\\n' "$lead" $word
    end
end

complete -c pentestctl -f -a '(__pentestctl_complete)'
`;
