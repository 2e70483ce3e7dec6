import { type CompletionTable, GENERATED, shellCases } from "./table.ts";

/** Works from a folder of `fpath`, and when sourced after `compinit`. */
export const zsh = (table: CompletionTable): string => `#compdef pentestctl
# ${GENERATED}

_pentestctl_lookup() {
  case "$1" in
${shellCases(table, ([word, help]) => word.replaceAll(":", "\\:") + (help && `:${help}`))}
    *) found=(); return 1 ;;
  esac
}

_pentestctl() {
  local word command_path='' flag=''
  local -a found common
  for word in "\${(@)words[2,CURRENT-1]}"; do
    if [[ -n $flag ]]; then flag=''
    elif [[ $word == -- ]]; then _default; return
    elif [[ $word == -?* ]]; then
      if _pentestctl_lookup "$command_path|$word" || _pentestctl_lookup "any|$word"; then flag=$word; fi
    elif _pentestctl_lookup "\${command_path:+$command_path }$word|-"; then command_path=\${command_path:+$command_path }$word
    fi
  done
  if [[ -z $flag && $PREFIX == --*=* ]]; then flag=\${PREFIX%%=*}; compset -P 1 '*='; fi

  if [[ -n $flag ]]; then
    _pentestctl_lookup "$command_path|$flag" || _pentestctl_lookup "any|$flag"
  elif [[ $PREFIX == -* ]]; then
    _pentestctl_lookup "any|-"; common=("\${found[@]}")
    _pentestctl_lookup "$command_path|-"; found+=("\${common[@]}")
  else
    _pentestctl_lookup "$command_path|"
  fi

  case "\${found[1]-}" in
    @file) _files; return ;;
    @account) found=(\${(f)"$(pentestctl accounts list --all 2>/dev/null | cut -f1)"}) ;;
  esac
  compset -P '*,'
  _describe pentestctl found
}

if [[ \${funcstack[1]} == _pentestctl ]]; then _pentestctl "$@"; else compdef _pentestctl pentestctl; fi
`;
