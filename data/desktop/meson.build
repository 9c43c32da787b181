i18n = import('i18n')
share = get_option('datadir')

desktop_entry = i18n.merge_file(input: application_id + '.desktop.in', output: '@BASENAME@',
  type: 'desktop', po_dir: '../../po', install: true, install_dir: share / 'applications')
metainfo = i18n.merge_file(input: application_id + '.metainfo.xml.in', output: '@BASENAME@',
  po_dir: '../../po', install: true, install_dir: share / 'metainfo')

install_data(application_id + '.svg', install_dir: share / 'icons/hicolor/scalable/apps')
install_data(application_id + '-symbolic.svg', install_dir: share / 'icons/hicolor/symbolic/apps')
install_data(application_id + '.mime.xml', rename: application_id + '.xml',
  install_dir: share / 'mime/packages')
install_data(application_id + '.gschema.xml', install_dir: share / 'glib-2.0/schemas')

# The caches of the other files belong to programs that a build machine need not have.
gnome.post_install(
  glib_compile_schemas: true,
  update_desktop_database: find_program('update-desktop-database', required: false).found(),
  update_mime_database: find_program('update-mime-database', required: false).found(),
)
