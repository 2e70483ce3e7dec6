import { type CompletionTable, GENERATED, shellCases } from "./table.ts";

/** Needs neither the bash-completion package nor anything newer than the bash 3.2 of macOS. */
export const bash = (table: CompletionTable): string => `# ${GENERATED}

_pentestctl_lookup() {
  case "$1" in
${shellCases(table, ([word]) => word)}
    *) found=(); return 1 ;;
  esac
}

_pentestctl() {
  local words found word command_path='' flag='' typed='' lead='' IFS=$' \\t\\n'
  # COMP_WORDS is split at colons and equals signs too, which scopes and flags have inside them.
  local line="\${COMP_LINE:+\${COMP_LINE:0:COMP_POINT}}"
  read -ra words <<<"\${line:-\${COMP_WORDS[*]:0:COMP_CWORD+1}}_"
  typed=\${words[\${#words[@]}-1]%_}
  COMPREPLY=()

  for word in "\${words[@]:1:\${#words[@]}-2}"; do
    if [[ $flag ]]; then flag=''
    elif [[ $word == -- ]]; then return
    elif [[ $word == -?* ]]; then
      if _pentestctl_lookup "$command_path|$word" || _pentestctl_lookup "any|$word"; then flag=$word; fi
    elif _pentestctl_lookup "\${command_path:+$command_path }$word|-"; then command_path=\${command_path:+$command_path }$word
    fi
  done
  if [[ ! $flag && $typed == --*=* ]]; then flag=\${typed%%=*} lead=\${typed%%=*}= typed=\${typed#*=}; fi

  if [[ $flag ]]; then
    _pentestctl_lookup "$command_path|$flag" || _pentestctl_lookup "any|$flag"
  elif [[ $typed == -* ]]; then
    _pentestctl_lookup "any|-"; words=("\${found[@]}")
    _pentestctl_lookup "$command_path|-"; found+=("\${words[@]}")
  else
    _pentestctl_lookup "$command_path|"
  fi

  case "\${found[0]-}" in
    @file)
      compopt -o filenames 2>/dev/null
      while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "$typed")
      return ;;
    @account) found=($(pentestctl accounts list --all 2>/dev/null | cut -f1)) ;;
  esac
  if [[ $typed == *,* ]]; then lead=$lead\${typed%,*}, typed=\${typed##*,}; fi
  # Readline replaces only what follows the last word break.
  local whole=$lead$typed
  local kept=\${whole%"\${whole##*[\${COMP_WORDBREAKS//[^:=]/} ]}"}
  for word in "\${found[@]}"; do
    if [[ $word == "$typed"* ]]; then word=$lead$word; COMPREPLY+=("\${word:\${#kept}}"); fi
  done
}

complete -F _pentestctl pentestctl
`;
