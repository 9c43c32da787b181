# Copy this file, edit it, and name it with --configfile.
movies: plate/*.tif  # one pattern, or a list; ** reaches into folders
options: --project A1.spiraltrack --measure beats  # as for `spiraltrack batch`
results: results
parts: 16  # how many jobs share the movies
threads: 8  # of each job
