gtk = dependency('gtk4', version: '>= 4.8', required: get_option('gtk'), include_type: 'system')
adwaita = dependency('libadwaita-1', version: '>= 1.2', required: get_option('gtk'),
  include_type: 'system')
has_window = gtk.found() and adwaita.found()
if not has_window
  subdir_done()
endif

gnome = import('gnome')
application_id = 'org.spiraltrack.Spiraltrack'

window_sources = files(
  'application.c',
  'widget.c',
  'window-actions.c',
  'window-export.c',
  'window-open.c',
  'window-regions.c',
  'window-save.c',
  'window-view.c',
  'window.c',
  'dialogs/chooser.c',
  'dialogs/findings-view.c',
  'dialogs/measure-window.c',
  'dialogs/prompt.c',
  'model/activity.c',
  'model/checks.c',
  'model/edits.c',
  'model/export.c',
  'model/finding.c',
  'model/history.c',
  'model/movie.c',
  'model/opening.c',
  'model/picture.c',
  'model/recovery.c',
  'model/reel.c',
  'model/review.c',
  'model/session-activities.c',
  'model/session-entries.c',
  'model/session.c',
  'model/state.c',
  'model/tracking.c',
  'model/viewing.c',
  'model/wording.c',
  'picture/activity-bar.c',
  'picture/canvas-draft.c',
  'picture/canvas-keys.c',
  'picture/canvas-overlay.c',
  'picture/canvas-pointer.c',
  'picture/canvas.c',
  'picture/levels-popover.c',
  'picture/opening-page.c',
  'picture/plane-chooser.c',
  'picture/stage.c',
  'sidebar/filter-editor.c',
  'sidebar/filter-row.c',
  'sidebar/inspector.c',
  'sidebar/region-row.c',
  'sidebar/regions-page.c',
  'sidebar/setting-row.c',
  'sidebar/settings-page.c',
  'sidebar/thumbnails.c',
  'timeline/plot-panel.c',
  'timeline/plot-view-input.c',
  'timeline/plot-view.c',
  'timeline/timeline.c',
  'timeline/transport.c',
)
window_sources += gnome.compile_resources('resources', 'resources.xml', c_name: 'st')

window_arguments = [
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  # Signal handlers have the signatures that GTK gives them.
  '-Wno-unused-parameter',
]

# The benchmark runs the same window. All of it is linked, as nothing names the resources.
window = declare_dependency(
  link_whole: static_library('spiraltrack-window', window_sources, c_args: window_arguments,
    dependencies: [internal, gtk, adwaita]),
  compile_args: window_arguments,
  include_directories: include_directories('.'),
  dependencies: [internal, gtk, adwaita],
)
executable('spiraltrack-gui', 'main.c', dependencies: window, install: true)

# The program looks beside itself for its schema, so that it runs without being installed.
custom_target('window schema', output: 'gschemas.compiled', build_by_default: true,
  depend_files: '../data/desktop' / application_id + '.gschema.xml',
  command: [find_program('glib-compile-schemas'), '--strict', '--targetdir', '@OUTDIR@',
    meson.project_source_root() / 'data/desktop'])
