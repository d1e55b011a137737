# Made by `python -m tools.generate`. Do not edit.
cwlVersion: v1.2
class: Workflow
label: Measure
doc: Measure the ground truth and every method, on all the images or on one shard.
requirements:
  ScatterFeatureRequirement: {}
  SubworkflowFeatureRequirement: {}
  MultipleInputFeatureRequirement: {}
  StepInputExpressionRequirement: {}
inputs:
  gtDir:
    type:
    - Directory
    - {type: array, items: Directory}
    label: Ground truth
    doc: Folder of ground-truth masks, or a list with one for each annotator.
  predDir: {type: 'Directory[]', label: Predictions, doc: A folder of masks for each method.}
  groups:
    type:
      type: array
      items: {type: array, items: Directory}
    doc: The folders of predDir, in groups that are read alike.
  methods: {type: 'string[]'}
  numbers: {type: 'int[]'}
  patterns:
    type:
      type: array
      items: ['null', string]
  thresholds:
    type:
      type: array
      items: ['null', double]
  groupMethods:
    type:
      type: array
      items: {type: array, items: string}
  groupNumbers: {type: 'int[]'}
  groupPatterns:
    type:
      type: array
      items: ['null', string]
  groupThresholds:
    type:
      type: array
      items: ['null', double]
  regionSpacing:
    type:
    - 'null'
    - double
    - {type: array, items: double}
  regionUnit: {type: 'string?'}
  featuresUnit: {type: 'string?'}
  shardNumber: {type: int, default: 1}
  intDir: {type: 'Directory?', label: Images, doc: 'Folder of intensity images. Without it, only shape is measured.'}
  ignoreDir: {type: 'Directory?', label: Ignored areas, doc: Folder of masks whose non-zero pixels count nowhere.}
  regionDir: {type: 'Directory?', label: Annotated regions, doc: Folder of masks or outlines that say where the ground truth
      is complete. Only those regions are scored.}
  annotator:
    type:
    - 'null'
    - {type: array, items: string}
    label: Annotator name
    doc: 'With several gtDir, the name of each, in their order. Default: the folder''s name.'
  tableFormat:
    type:
    - 'null'
    - type: enum
      symbols: [csv, parquet, arrow]
    label: Table format
    doc: 'File format of the tables. Default: csv.'
  features:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Features
    doc: 'core, all, or families and features by name, such as core,glcm,feret_max. Default: core.'
  physicalUnits: {type: 'boolean?', label: Physical units, doc: 'Measure features by the files'' pixel size, in their unit.
      Without this or spacing they are in pixels.'}
  greyLevels: {type: 'long?', label: Grey levels, doc: 'Texture divides each object''s range into this many levels. Default:
      32.'}
  neighbourDistance: {type: 'double?', label: Neighbour distance, doc: 'Objects at most this many pixels apart are neighbours.
      Default: 5.0.'}
  gaborWavelength: {type: 'double?', label: Gabor wavelength, doc: 'Period of the Gabor filters, in pixels. Default: 4.0.'}
  ignoreLabel: {type: 'long?', label: Ignored label, doc: Ground-truth value of pixels that count nowhere.}
  ignoreTypes: {type: 'boolean?', label: Ignore types, doc: 'Score all objects as one class, even if the files give them types.'}
  gtCoverage:
    type:
    - 'null'
    - type: enum
      symbols: [auto, complete, partial]
    label: Ground-truth coverage
    doc: 'partial: only some objects are annotated, so predictions that lie on none do not count. auto: partial for the Cell
      Tracking Challenge''s man_seg files. Default: auto.'
  dropBorder: {type: 'boolean?', label: Drop border objects, doc: Leave out objects that the image's edge cuts.}
  maskType: {type: 'string?', label: Mask type, doc: 'auto: from the evidence. labels: each value is an object. binary: each
      connected non-zero piece is one. components: each connected piece of one value is one. For one folder alone: cellpose=binary,ground_truth=labels.
      Default: auto.'}
  backgroundLabel: {type: 'string?', label: Background label, doc: 'The value of the masks'' background, such as 255; for
      one folder alone, ilastik=2. Default: 0, or from the evidence.'}
  classPattern: {type: 'string?', label: Class maps, doc: 'Files beside the instance maps that give their objects'' types,
      such as *_class.png or classes/*. For one folder alone: ground_truth=*_type.png.'}
  inputClasses: {type: 'long?', label: Number of classes, doc: 'Above 1, non-zero values are classes: at most this many. Default:
      1.'}
  classes:
    type:
    - 'null'
    - long
    - string
    - type: array
      items: [long, string]
    label: Classes
    doc: 'Values or types that are classes, such as 1,2,7. With names, unions and 0: liver=1,core=1+3,stroma=0.'
  gtPattern: {type: 'string?', label: Ground-truth pattern, doc: File pattern for the ground truth alone.}
  intPattern: {type: 'string?', label: Image pattern, doc: File pattern for the intensity images alone.}
  axes: {type: 'string?', label: Axes, doc: 'Axes of stacks that do not name theirs, such as TYX or CYX. Default: a volume,
      ZYX.'}
  channel:
    type:
    - 'null'
    - long
    - {type: array, items: long}
    label: Image channels
    doc: 'Channels of the intensity images, from 0, such as 1 or 0,2. Each gets features of its own. Default: all, with RGB
      as one grey.'
  maskChannel: {type: 'long?', label: Mask channel, doc: 'Channel of the masks, from 0.'}
  onError:
    type:
    - 'null'
    - type: enum
      symbols: [stop, empty, skip]
    label: On a bad file
    doc: 'empty: score a missing or unreadable prediction as an empty mask. skip: leave the image out for every method. Default:
      stop.'
  shard: {type: 'string?', label: Shard, doc: 'i/n: only every nth image by sorted name, starting with the ith (from 1).'}
  filePattern: {type: 'string?', label: File pattern, doc: 'Use only files named like this, such as *.tif or img_{well:c+}_{field:d+}.tif.
      Variables pair files.'}
  workers: {type: int, label: Workers, doc: Cores that a step asks for., default: 1}
  minArea: {type: 'long?', label: Smallest object, doc: 'Objects of fewer pixels are not matched or measured. Default: 3.'}
  spacing:
    type:
    - 'null'
    - double
    - {type: array, items: double}
    label: Pixel size
    doc: 'Pixel size as y,x or z,y,x, or one number for all. Default: the file''s.'
  match:
    type:
    - 'null'
    - type: enum
      symbols: [centroid, iou]
    label: Matching rule
    doc: 'centroid: objects match if their centres are close (the paper''s rule). iou: objects match if they overlap enough.
      Default: centroid.'
  radiusFactor: {type: 'double?', label: Radius factor, doc: 'Centres must be closer than this many halves of the true object''s
      narrowest width. Default: 1.0.'}
  iouScore: {type: 'double?', label: Least IoU, doc: 'Least IoU of a match. Default: 0 with match centroid, 0.5 with match
      iou.'}
  maxDetections: {type: 'long?', label: Most detections, doc: 'Average precision counts only this many of a class''s highest
      scores in each image. pycocotools takes 100. Default: all.'}
  boundary: {type: 'boolean?', label: Boundary metrics, doc: 'Also measure Hausdorff and surface distances, surface Dice and
      boundary IoU; with tolerance or classes, NSD too.'}
  tolerance:
    type: ['null', double, string]
    label: Boundary tolerance
    doc: 'Tolerance of NSD and surface Dice, and width of boundary IoU''s band, in the unit of distances. By class: liver=5,2=1.5,
      with a plain number for the others. Default: two pixels.'
outputs:
  parts:
    type: Directory[]
    doc: A folder of tables for each step.
    outputSource: [run_truth/folder, run_pixel/folder, run_region/folder, run_features/folder]
    linkMerge: merge_flattened
steps:
  run_truth:
    run: ../plugins/features/features.cwl
    in:
      segDir:
        source: [gtDir]
        linkMerge: merge_flattened
        valueFrom: $(self[0])
      method: {default: ground_truth}
      outDir: {source: shardNumber, valueFrom: truth-$(self)}
      distanceUnit: {source: featuresUnit, valueFrom: $(self)}
      intDir: intDir
      gtDir: gtDir
      ignoreDir: ignoreDir
      regionDir: regionDir
      annotator: annotator
      tableFormat: tableFormat
      features: features
      physicalUnits: physicalUnits
      greyLevels: greyLevels
      neighbourDistance: neighbourDistance
      gaborWavelength: gaborWavelength
      ignoreLabel: ignoreLabel
      ignoreTypes: ignoreTypes
      gtCoverage: gtCoverage
      dropBorder: dropBorder
      maskType: maskType
      backgroundLabel: backgroundLabel
      classPattern: classPattern
      inputClasses: inputClasses
      classes: classes
      gtPattern: gtPattern
      intPattern: intPattern
      axes: axes
      channel: channel
      maskChannel: maskChannel
      onError: onError
      shard: shard
      filePattern: filePattern
      workers: workers
      minArea: minArea
      spacing: spacing
    out: [folder, files]
  run_features:
    run: ../plugins/features/features.cwl
    scatter: [segDir, method, predPattern, threshold, outDir]
    scatterMethod: dotproduct
    in:
      shardNumber: shardNumber
      segDir: predDir
      method: methods
      predPattern: patterns
      threshold: thresholds
      outDir: {source: numbers, valueFrom: features-$(self)-$(inputs.shardNumber)}
      distanceUnit: {source: featuresUnit, valueFrom: $(self)}
      intDir: intDir
      gtDir: gtDir
      ignoreDir: ignoreDir
      regionDir: regionDir
      annotator: annotator
      tableFormat: tableFormat
      features: features
      physicalUnits: physicalUnits
      greyLevels: greyLevels
      neighbourDistance: neighbourDistance
      gaborWavelength: gaborWavelength
      ignoreLabel: ignoreLabel
      ignoreTypes: ignoreTypes
      gtCoverage: gtCoverage
      dropBorder: dropBorder
      maskType: maskType
      backgroundLabel: backgroundLabel
      classPattern: classPattern
      inputClasses: inputClasses
      classes: classes
      gtPattern: gtPattern
      intPattern: intPattern
      axes: axes
      channel: channel
      maskChannel: maskChannel
      onError: onError
      shard: shard
      filePattern: filePattern
      workers: workers
      minArea: minArea
      spacing: spacing
    out: [folder, files]
  run_pixel:
    run: ../plugins/pixel/pixel.cwl
    scatter: [predDir, method, predPattern, threshold, outDir]
    scatterMethod: dotproduct
    in:
      shardNumber: shardNumber
      predDir: groups
      method: groupMethods
      predPattern: groupPatterns
      threshold: groupThresholds
      outDir: {source: groupNumbers, valueFrom: pixel-$(self)-$(inputs.shardNumber)}
      gtDir: gtDir
      intDir: intDir
      ignoreDir: ignoreDir
      regionDir: regionDir
      annotator: annotator
      tableFormat: tableFormat
      ignoreLabel: ignoreLabel
      ignoreTypes: ignoreTypes
      gtCoverage: gtCoverage
      maskType: maskType
      backgroundLabel: backgroundLabel
      classPattern: classPattern
      inputClasses: inputClasses
      classes: classes
      gtPattern: gtPattern
      intPattern: intPattern
      axes: axes
      maskChannel: maskChannel
      onError: onError
      shard: shard
      filePattern: filePattern
      workers: workers
    out: [folder, files]
  run_region:
    run: ../plugins/region/region.cwl
    scatter: [predDir, method, predPattern, threshold, outDir]
    scatterMethod: dotproduct
    in:
      shardNumber: shardNumber
      predDir: groups
      method: groupMethods
      predPattern: groupPatterns
      threshold: groupThresholds
      outDir: {source: groupNumbers, valueFrom: region-$(self)-$(inputs.shardNumber)}
      spacing: regionSpacing
      distanceUnit: {source: regionUnit, valueFrom: $(self)}
      gtDir: gtDir
      intDir: intDir
      ignoreDir: ignoreDir
      regionDir: regionDir
      annotator: annotator
      tableFormat: tableFormat
      match: match
      radiusFactor: radiusFactor
      iouScore: iouScore
      maxDetections: maxDetections
      boundary: boundary
      tolerance: tolerance
      ignoreLabel: ignoreLabel
      ignoreTypes: ignoreTypes
      gtCoverage: gtCoverage
      dropBorder: dropBorder
      maskType: maskType
      backgroundLabel: backgroundLabel
      classPattern: classPattern
      inputClasses: inputClasses
      classes: classes
      gtPattern: gtPattern
      intPattern: intPattern
      axes: axes
      maskChannel: maskChannel
      onError: onError
      shard: shard
      filePattern: filePattern
      workers: workers
      minArea: minArea
    out: [folder, files]
