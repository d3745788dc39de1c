; The Windows installer, for Inno Setup 6, around the bundle in dist\aeinspect:
;   iscc packaging\installer.iss
#define Bundle AddBackslash(SourcePath) + "..\dist\aeinspect"
#define Version GetStringFileInfo(Bundle + "\aeinspect.exe", "ProductVersion")

[Setup]
AppId=aeinspect
AppName=aeinspect
AppVersion={#Version}
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
DefaultDirName={autopf}\aeinspect
DisableProgramGroupPage=yes
; Technicians seldom have administrator rights on a company laptop.
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
OutputDir=..\dist
OutputBaseFilename=aeinspect-{#Version}-setup
SetupIconFile=..\build\aeinspect.ico
UninstallDisplayIcon={app}\aeinspect-window.exe
SolidCompression=yes
WizardStyle=modern

[Tasks]
Name: desktop; Description: "Put a shortcut on the desktop"

[InstallDelete]
; Libraries left by an older version would be loaded beside the new ones.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Bundle}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\aeinspect"; Filename: "{app}\aeinspect-window.exe"
Name: "{autodesktop}\aeinspect"; Filename: "{app}\aeinspect-window.exe"; Tasks: desktop

[Run]
Filename: "{app}\aeinspect-window.exe"; Description: "Start aeinspect"; Flags: postinstall nowait skipifsilent
