# Made by `python -m tools.generate`. Do not edit.
cwlVersion: v1.2
class: Workflow
label: Assess segmentations
doc: Score methods against the ground truth by pixels, objects and features, and say which is best (Fig. 1 of Goyal et al.
  2023, then the statistics and the report).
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
  method: {type: 'string[]', label: Method names, doc: 'A name for each folder of predDir, in their order.'}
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
  intDir: {type: 'Directory?', label: Images, doc: 'Folder of the images that were segmented. Only their headers are read:
      outlines need their size.'}
  tableFormat:
    type:
    - 'null'
    - type: enum
      symbols: [csv, parquet, arrow]
    label: Table format
    doc: 'File format of the tables. Default: csv.'
  fillHoles: {type: 'boolean?', label: Fill holes, doc: Give each object the background that it encloses.}
  erode: {type: 'long?', label: Erode, doc: 'Shrink objects by this many pixels. Default: 0.'}
  dilate: {type: 'long?', label: Dilate, doc: 'Grow objects by this many pixels, after eroding. They never join. Default:
      0.'}
  removeBelow: {type: 'long?', label: Remove below, doc: 'Remove objects of fewer pixels. Default: 0.'}
  removeAbove: {type: 'long?', label: Remove above, doc: Remove objects of more pixels.}
  clearBorder: {type: 'boolean?', label: Clear border, doc: Remove objects that touch the image's edge.}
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
  axes: {type: 'string?', label: Axes, doc: 'Axes of stacks that do not name theirs, such as TYX or CYX. Default: a volume,
      ZYX.'}
  maskChannel: {type: 'long?', label: Mask channel, doc: 'Channel of the masks, from 0.'}
  onError:
    type:
    - 'null'
    - type: enum
      symbols: [stop, empty, skip]
    label: On a bad file
    doc: 'empty: score a missing or unreadable prediction as an empty mask. skip: leave the image out for every method. Default:
      stop.'
  workers: {type: int, label: Workers, doc: Cores that a step asks for., default: 1}
  ignoreDir: {type: 'Directory?', label: Ignored areas, doc: Folder of masks whose non-zero pixels count nowhere.}
  regionDir: {type: 'Directory?', label: Annotated regions, doc: Folder of masks or outlines that say where the ground truth
      is complete. Only those regions are scored.}
  annotator:
    type:
    - 'null'
    - {type: array, items: string}
    label: Annotator name
    doc: 'With several gtDir, the name of each, in their order. Default: the folder''s name.'
  features:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Features
    doc: 'core, all, or families and features by name, such as core,glcm,feret_max. Default: core.'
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
  channel:
    type:
    - 'null'
    - long
    - {type: array, items: long}
    label: Image channels
    doc: 'Channels of the intensity images, from 0, such as 1 or 0,2. Each gets features of its own. Default: all, with RGB
      as one grey.'
  minArea: {type: 'long?', label: Smallest object, doc: 'Objects of fewer pixels are not matched or measured. Default: 3.'}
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
  tolerance:
    type: ['null', double, string]
    label: Boundary tolerance
    doc: 'Tolerance of NSD and surface Dice, and width of boundary IoU''s band, in the unit of distances. By class: liver=5,2=1.5,
      with a plain number for the others. Default: two pixels.'
  metadata: {type: 'File?', label: Metadata, doc: 'Table with a row for each image, or for each value of a file-pattern variable.'}
  primary:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Primary metric
    doc: 'The metric that decides which method is best; of several, the mean rank decides. Default: region:f1_iou50, or pixel:f1
      (Dice) where classes are regions such as organs.'
  margin: {type: 'double?', label: Margin, doc: 'Also say which methods are no worse than the leader by more than this, on
      the primary metric.'}
  metrics:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Metrics to compare
    doc: 'Names such as region:f1, area:kl or histogram:*:ks. default: every pixel and region metric, and intersection, ks
      and wasserstein of the core and selected features. The report draws those that you name, and counts such as region:fp
      too. Default: default.'
  groupBy:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Group by
    doc: 'File-pattern variables or metadata columns that name the independent unit, such as a patient or a well. Default:
      each image or time series. With image, each frame is a unit.'
  stratifyBy:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Stratify by
    doc: File-pattern variables or metadata columns, such as a tissue, whose values each get their own results.
  alpha: {type: 'double?', label: Significance level, doc: 'Two methods are separated below this p-value. Default: 0.05.'}
  show:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Images to show
    doc: 'Draw these images in the report: a name, or a pattern such as ''plate1*''. Default: the worst, or without ground
      truth three, from the most disputed to the least.'
  saveErrors: {type: 'boolean?', label: Save errors, doc: 'Also write every match, miss and false alarm below errors/, as
      GeoJSON for QuPath and napari and as an image for Fiji.'}
  saveFigures: {type: 'boolean?', label: Save figures, doc: 'Also write figures and tables for a paper, as figure-NAME.svg
      and .png, and table-NAME.csv and .tex.'}
outputs:
  results:
    type: File[]
    doc: The tables and the report, as `segassess run` writes them.
    outputSource: [gather/files, histogram/files, selection/files, compare/files, report/files, report_of_originals/files]
    linkMerge: merge_flattened
    pickValue: all_non_null
  cleanedMasks: {type: 'Directory[]?', doc: 'With clean-up, each method''s new masks, in order.', outputSource: clean_up/folders}
  errors:
    type:
      type: array
      items: ['null', Directory]
    doc: With saveErrors, the folder of outlines and images.
    outputSource: [report/errors, report_of_originals/errors]
    linkMerge: merge_flattened
    pickValue: all_non_null
steps:
  lists:
    run: ../cwl/scatter.cwl
    in:
      folders: {source: predDir, valueFrom: $(self.length)}
      cleanup:
        source: [fillHoles, erode, dilate, removeBelow, removeAbove, clearBorder]
      groundTruth: {default: true}
      truthAndImages:
        source: [gtDir, intDir]
        linkMerge: merge_nested
        pickValue: all_non_null
        valueFrom: $(self.length)
      method: method
      threshold: threshold
      filePattern: filePattern
      gtPattern: gtPattern
      predPattern: predPattern
      boundary: boundary
      spacing: spacing
      distanceUnit: distanceUnit
      intPattern: intPattern
      physicalUnits: physicalUnits
      importance: importance
      seed: seed
    out: [makesCandidates, cleans, patternToClean, truthPattern, imagePattern, regionSpacing, regionUnit, featuresUnit, selectionSeed,
      readApart, readAlike, cleanedFolders, numbers, methods, patterns, thresholds, groupNumbers, groupMethods, groupPatterns,
      groupThresholds, shardShares, shardNumbers]
  clean_up:
    run: ../cwl/clean-up.cwl
    when: $(inputs.enabled)
    in: {folderNames: lists/cleanedFolders, predPattern: lists/patternToClean, intPattern: lists/imagePattern, predDir: predDir,
      threshold: threshold, intDir: intDir, tableFormat: tableFormat, fillHoles: fillHoles, erode: erode, dilate: dilate,
      removeBelow: removeBelow, removeAbove: removeAbove, clearBorder: clearBorder, maskType: maskType, backgroundLabel: backgroundLabel,
      classPattern: classPattern, inputClasses: inputClasses, classes: classes, axes: axes, maskChannel: maskChannel, onError: onError,
      workers: workers, enabled: lists/cleans}
    out: [folders]
  measure:
    run: ../cwl/measure.cwl
    in:
      predDir:
        source: [predDir, clean_up/folders]
        linkMerge: merge_flattened
        pickValue: all_non_null
      groups:
        source: [predDir, clean_up/folders]
        linkMerge: merge_nested
        pickValue: all_non_null
      methods: lists/methods
      numbers: lists/numbers
      patterns: lists/patterns
      thresholds: lists/thresholds
      groupMethods: lists/groupMethods
      groupNumbers: lists/groupNumbers
      groupPatterns: lists/groupPatterns
      groupThresholds: lists/groupThresholds
      regionSpacing: lists/regionSpacing
      regionUnit: lists/regionUnit
      featuresUnit: lists/featuresUnit
      intPattern: lists/imagePattern
      gtPattern: lists/truthPattern
      gtDir: gtDir
      intDir: intDir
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
      axes: axes
      channel: channel
      maskChannel: maskChannel
      onError: onError
      workers: workers
      minArea: minArea
      spacing: spacing
      match: match
      radiusFactor: radiusFactor
      iouScore: iouScore
      maxDetections: maxDetections
      boundary: boundary
      tolerance: tolerance
    out: [parts]
  gather:
    run: ../plugins/gather/gather.cwl
    in: {results: measure/parts, tableFormat: tableFormat}
    out: [folder, files]
  histogram:
    run: ../plugins/histogram/histogram.cwl
    in:
      gtDir: gather/folder
      predDir:
        source: [gather/folder]
        linkMerge: merge_flattened
      tableFormat: tableFormat
      features: features
      workers: workers
    out: [folder, files]
  selection:
    run: ../plugins/selection/selection.cwl
    in:
      results:
        source: [gather/folder, histogram/folder]
        linkMerge: merge_flattened
      seed: lists/selectionSeed
      tableFormat: tableFormat
      importance: importance
      workers: workers
    out: [folder, files]
  compare:
    run: ../plugins/compare/compare.cwl
    in:
      results:
        source: [gather/folder, histogram/folder, selection/folder]
        linkMerge: merge_flattened
      metadata: metadata
      tableFormat: tableFormat
      primary: primary
      margin: margin
      metrics: metrics
      groupBy: groupBy
      stratifyBy: stratifyBy
      alpha: alpha
      seed: seed
    out: [folder, files]
  report:
    run: ../plugins/report/report.cwl
    when: $(inputs.enabled)
    in:
      predDir:
        source: [predDir, clean_up/folders]
        linkMerge: merge_flattened
        pickValue: all_non_null
      method: lists/methods
      results:
        source: [gather/folder, histogram/folder, selection/folder, compare/folder, clean_up/folders]
        linkMerge: merge_flattened
        pickValue: all_non_null
      intPattern: lists/imagePattern
      gtPattern: lists/truthPattern
      predPattern: lists/patternToClean
      gtDir: gtDir
      intDir: intDir
      annotator: annotator
      tableFormat: tableFormat
      show: show
      saveErrors: saveErrors
      saveFigures: saveFigures
      metrics: metrics
      maskType: maskType
      backgroundLabel: backgroundLabel
      classPattern: classPattern
      inputClasses: inputClasses
      classes: classes
      axes: axes
      channel: channel
      maskChannel: maskChannel
      threshold: threshold
      onError: onError
      workers: workers
      enabled: lists/readAlike
    out: [folder, files, errors]
  report_of_originals:
    run: ../plugins/report/report.cwl
    when: $(inputs.enabled)
    in:
      results:
        source: [gather/folder, histogram/folder, selection/folder, compare/folder, clean_up/folders]
        linkMerge: merge_flattened
        pickValue: all_non_null
      intPattern: lists/imagePattern
      gtPattern: lists/truthPattern
      predPattern: lists/patternToClean
      gtDir: gtDir
      predDir: predDir
      intDir: intDir
      method: method
      annotator: annotator
      tableFormat: tableFormat
      show: show
      saveErrors: saveErrors
      saveFigures: saveFigures
      metrics: metrics
      maskType: maskType
      backgroundLabel: backgroundLabel
      classPattern: classPattern
      inputClasses: inputClasses
      classes: classes
      axes: axes
      channel: channel
      maskChannel: maskChannel
      threshold: threshold
      onError: onError
      workers: workers
      enabled: lists/readApart
    out: [folder, files, errors]
