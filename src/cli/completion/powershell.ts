import { type CompletionTable, entries, GENERATED } from "./table.ts";

const quote = (text: string): string => `'${text.replaceAll("'", "''")}'`;

function assignments(table: CompletionTable): string {
  return entries(table, ([word, help]) => `${word}|${help || word}`)
    .map(([key, words]) => `    $table[${quote(key)}] = @(${words.map(quote).join(", ")})`)
    .join("\n");
}

export const powershell = (table: CompletionTable): string => `# ${GENERATED}

Register-ArgumentCompleter -Native -CommandName pentestctl -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    # Unlike @{}, this tells -f from -F.
    $table = [System.Collections.Hashtable]::new()
${assignments(table)}

    # The syntax tree reads a,b as an array, so the words come from the text.
    $length = $cursorPosition - $commandAst.Extent.StartOffset
    $words = $commandAst.Extent.Text.PadRight($length).Substring(0, $length) -split '\\s+'
    $typed = $words[-1]
    $path = ''
    $flag = ''
    foreach ($word in $words | Select-Object -Skip 1 | Select-Object -SkipLast 1) {
        if ($flag) { $flag = '' }
        elseif ($word -eq '--') { return }
        elseif ($word -like '-?*') { if ($table.ContainsKey("$path|$word") -or $table.ContainsKey("any|$word")) { $flag = $word } }
        elseif ($table.ContainsKey("$path $word|-".Trim())) { $path = "$path $word".Trim() }
    }
    if (-not $flag -and $typed -like '--*=*') { $flag, $typed = $typed -split '=', 2 }

    $keys = if ($flag) { "$path|$flag", "any|$flag" } elseif ($typed -like '-*') { "$path|-", 'any|-' } else { "$path|" }
    $found = @($keys | ForEach-Object { $table[$_] } | Where-Object { $_ })
    # With no results, PowerShell offers files by itself.
    if ($found -contains '@file') { return }
    if ($found -contains '@account') {
        $found = pentestctl accounts list --all 2>$null | ForEach-Object { $name = ($_ -split "\`t")[0]; "$name|$name" }
    }

    $typed = ($typed -split ',')[-1]
    $lead = $wordToComplete.Substring(0, [Math]::Max(0, $wordToComplete.Length - $typed.Length))
    foreach ($candidate in $found) {
        $word, $help = $candidate -split '\\|', 2
        if ($word.StartsWith($typed)) {
            [System.Management.Automation.CompletionResult]::new("$lead$word", $word, 'ParameterValue', $help)
        }
    }
}
`;
