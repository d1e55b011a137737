# Made by `python -m tools.generate`. Do not edit.
cwlVersion: v1.2
class: CommandLineTool
label: Scatter
doc: Check a workflow's job, and make the lists that its steps scatter over.
requirements:
  InitialWorkDirRequirement:
    listing:
    - {entryname: job.json, entry: $(inputs)}
hints:
  DockerRequirement: {dockerPull: 'localhost/segassess/gather:0.2.0'}
baseCommand: [segassess, scatter]
inputs:
  groundTruth: {type: boolean}
  folders: {type: int, doc: How many predDir holds.}
  method: {type: 'string[]'}
  truthAndImages: {type: 'int?', doc: How many of gtDir and intDir are given.}
  shards: {type: int, default: 1}
  cleanup:
    type:
      type: array
      items: ['null', boolean, long, double]
    doc: The values of the clean-up options.
  algorithm:
    type:
    - 'null'
    - string
    - {type: array, items: string}
  threshold: {type: 'double?'}
  filePattern: {type: 'string?', label: File pattern, doc: 'Use only files named like this, such as *.tif or img_{well:c+}_{field:d+}.tif.
      Variables pair files.'}
  gtPattern: {type: 'string?', label: Ground-truth pattern, doc: File pattern for the ground truth alone.}
  predPattern: {type: 'string?', label: Prediction pattern, doc: File pattern for the predicted masks alone.}
  boundary: {type: 'boolean?', label: Boundary metrics, doc: 'Also measure Hausdorff and surface distances, surface Dice and
      boundary IoU; with tolerance or classes, NSD too.'}
  spacing:
    type:
    - 'null'
    - double
    - {type: array, items: double}
    label: Pixel size
    doc: 'Pixel size as y,x or z,y,x, or one number for all. Default: the file''s.'
  distanceUnit:
    type:
    - 'null'
    - type: enum
      symbols: [nm, um, mm, cm, m]
    label: Unit of distances
    doc: 'Unit of distances, of tolerance and of spacing. Default: the files'' own.'
  intPattern: {type: 'string?', label: Image pattern, doc: File pattern for the intensity images alone.}
  physicalUnits: {type: 'boolean?', label: Physical units, doc: 'Measure features by the files'' pixel size, in their unit.
      Without this or spacing they are in pixels.'}
  importance:
    type:
    - 'null'
    - type: enum
      symbols: [pca, catboost]
    label: Importance
    doc: 'pca: how much of the variation a metric carries. catboost: how well it tells the methods apart. Default: pca.'
  seed: {type: 'long?', label: Seed, doc: 'Seed of all random choices. Default: 0.'}
outputs:
  makesCandidates: {type: boolean}
  cleans: {type: boolean}
  patternToClean: {type: 'string?'}
  truthPattern: {type: 'string?'}
  imagePattern: {type: 'string?'}
  regionSpacing:
    type:
    - 'null'
    - double
    - {type: array, items: double}
  regionUnit: {type: 'string?'}
  featuresUnit: {type: 'string?'}
  selectionSeed: {type: 'long?'}
  readApart: {type: boolean}
  readAlike: {type: boolean}
  cleanedFolders: {type: 'string[]'}
  numbers: {type: 'int[]'}
  methods: {type: 'string[]'}
  patterns:
    type:
      type: array
      items: ['null', string]
  thresholds:
    type:
      type: array
      items: ['null', double]
  groupNumbers: {type: 'int[]'}
  groupMethods:
    type:
      type: array
      items: {type: array, items: string}
  groupPatterns:
    type:
      type: array
      items: ['null', string]
  groupThresholds:
    type:
      type: array
      items: ['null', double]
  shardShares: {type: 'string[]'}
  shardNumbers: {type: 'int[]'}
