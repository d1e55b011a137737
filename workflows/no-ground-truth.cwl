# Made by `python -m tools.generate`. Do not edit.
cwlVersion: v1.2
class: Workflow
label: Rank masks without ground truth
doc: Rank the given masks, or twelve automatic thresholds, by PARSEG and consensus, and make a provisional pick.
requirements:
  ScatterFeatureRequirement: {}
  SubworkflowFeatureRequirement: {}
  MultipleInputFeatureRequirement: {}
  StepInputExpressionRequirement: {}
inputs:
  intDir: {type: Directory, label: Images, doc: Folder of intensity images.}
  predDir:
    type: Directory[]
    label: Predictions
    doc: 'A folder of masks for each method. Default: make them by thresholds.'
    default: []
  method:
    type: string[]
    label: Method names
    doc: A name for each folder of predDir, in their order.
    default: []
  algorithm:
    type:
    - 'null'
    - string
    - {type: array, items: string}
  threshold: {type: 'double?'}
  filePattern: {type: 'string?', label: File pattern, doc: 'Use only files named like this, such as *.tif or img_{well:c+}_{field:d+}.tif.
      Variables pair files.'}
  predPattern: {type: 'string?', label: Prediction pattern, doc: File pattern for the predicted masks alone.}
  intPattern: {type: 'string?', label: Image pattern, doc: File pattern for the intensity images alone.}
  seed: {type: 'long?', label: Seed, doc: 'Seed of all random choices. Default: 0.'}
  backgroundDir: {type: 'Directory?', label: Backgrounds, doc: Folder of the same scenes on another backdrop. Their difference
      from the images is thresholded.}
  tableFormat:
    type:
    - 'null'
    - type: enum
      symbols: [csv, parquet, arrow]
    label: Table format
    doc: 'File format of the tables. Default: csv.'
  foreground:
    type:
    - 'null'
    - type: enum
      symbols: [auto, bright, dark]
    label: Objects are
    doc: 'The side of the threshold that objects are on. auto: away from the border, or else the more varied. Default: auto.'
  sauvolaRadius: {type: 'long?', label: Sauvola radius, doc: 'Sauvola looks this many pixels to each side. It should exceed
      the objects'' radius. Default: 50.'}
  sauvolaK: {type: 'double?', label: Sauvola k, doc: 'Sauvola''s k. A higher one asks for more contrast. Default: 0.2.'}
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
  onError:
    type:
    - 'null'
    - type: enum
      symbols: [stop, empty, skip]
    label: On a bad file
    doc: 'empty: score a missing or unreadable prediction as an empty mask. skip: leave the image out for every method. Default:
      stop.'
  workers: {type: int, label: Workers, doc: Cores that a step asks for., default: 1}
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
  maskChannel: {type: 'long?', label: Mask channel, doc: 'Channel of the masks, from 0.'}
  answers: {type: 'File?', label: Answers, doc: 'The answers.csv that review.html saved. They rank the methods; if that stays
      open, a next round follows. With ask regions, the windows so far, to draw further ones.'}
  questions: {type: 'long?', label: Questions, doc: 'Number of questions or windows in a round. Default: 200 questions, or
      about 30 windows with objects.'}
  ask:
    type:
    - 'null'
    - type: enum
      symbols: [auto, outlines, points]
    label: Ask about
    doc: 'outlines ranks by object F1, points by the Dice of the foreground. auto: outlines where the masks hold separate
      objects. regions (only in `review`): windows to correct, which then serve as ground truth. Default: auto.'
  minArea: {type: 'long?', label: Smallest object, doc: 'Objects of fewer pixels are not matched or measured. Default: 3.'}
  alpha: {type: 'double?', label: Significance level, doc: 'Two methods are separated below this p-value. Default: 0.05.'}
  metric:
    type:
    - 'null'
    - type: enum
      symbols: [balanced_accuracy, sensitivity, specificity, f1, accuracy]
    label: PARSEG score
    doc: 'How the classifier is scored on held-out pixels. The paper''s sensitivity favours large masks. Default: balanced_accuracy.'
  classifier:
    type:
    - 'null'
    - type: enum
      symbols: [cart, random_forest, logistic, naive_bayes]
    label: Classifier
    doc: 'What predicts a mask from the colours. cart is the paper''s tree, and by far the fastest. Default: cart.'
  allPixels: {type: 'boolean?', label: All pixels, doc: 'Rank on every pixel, and report how well the sampled ranking agrees.'}
  subsets: {type: 'long?', label: Subsets, doc: 'Parts that an image''s pixels are dealt into. Default: one per 320,000.'}
  repeats: {type: 'long?', label: Repeats, doc: 'Splits into training and held-out pixels for each score. Default: 100.'}
  ignoreTypes: {type: 'boolean?', label: Ignore types, doc: 'Score all objects as one class, even if the files give them types.'}
  show:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Images to show
    doc: 'Draw these images in the report: a name, or a pattern such as ''plate1*''. Default: the worst, or without ground
      truth three, from the most disputed to the least.'
  saveFigures: {type: 'boolean?', label: Save figures, doc: 'Also write figures and tables for a paper, as figure-NAME.svg
      and .png, and table-NAME.csv and .tex.'}
outputs:
  results:
    type: File[]
    doc: The tables and the report, as `segassess run` writes them.
    outputSource: [review/files, parseg/files, consensus/files, recommend/files, report/files]
    linkMerge: merge_flattened
    pickValue: all_non_null
  cleanedMasks: {type: 'Directory[]?', doc: 'With clean-up, each method''s new masks, in order.', outputSource: clean_up/folders}
  recommendedMasks: {type: Directory, doc: The provisional pick of each image., outputSource: recommend/masks}
  consensusMasks: {type: Directory, doc: The consensus of each image., outputSource: consensus/masks}
  candidateMasks: {type: 'Directory?', doc: 'Without predDir, a subfolder for each algorithm.', outputSource: candidates/folder}
steps:
  lists:
    run: ../cwl/scatter.cwl
    in:
      folders: {source: predDir, valueFrom: $(self.length)}
      cleanup:
        source: [fillHoles, erode, dilate, removeBelow, removeAbove, clearBorder]
      groundTruth: {default: false}
      method: method
      algorithm: algorithm
      threshold: threshold
      filePattern: filePattern
      predPattern: predPattern
      intPattern: intPattern
      seed: seed
    out: [makesCandidates, cleans, patternToClean, truthPattern, imagePattern, regionSpacing, regionUnit, featuresUnit, selectionSeed,
      readApart, readAlike, cleanedFolders, numbers, methods, patterns, thresholds, groupNumbers, groupMethods, groupPatterns,
      groupThresholds, shardShares, shardNumbers]
  candidates:
    run: ../plugins/threshold/threshold.cwl
    when: $(inputs.enabled)
    in:
      outDir: {default: candidates}
      intPattern: lists/imagePattern
      intDir: intDir
      backgroundDir: backgroundDir
      tableFormat: tableFormat
      algorithm: algorithm
      foreground: foreground
      sauvolaRadius: sauvolaRadius
      sauvolaK: sauvolaK
      axes: axes
      channel: channel
      threshold: threshold
      onError: onError
      workers: workers
      enabled: lists/makesCandidates
    out: [folder, files, masks]
  clean_up:
    run: ../cwl/clean-up.cwl
    when: $(inputs.enabled)
    in:
      folderNames: lists/cleanedFolders
      predPattern: lists/patternToClean
      intPattern: lists/imagePattern
      predDir:
        source: [candidates/masks, predDir]
        pickValue: first_non_null
      threshold: threshold
      intDir: intDir
      tableFormat: tableFormat
      fillHoles: fillHoles
      erode: erode
      dilate: dilate
      removeBelow: removeBelow
      removeAbove: removeAbove
      clearBorder: clearBorder
      maskType: maskType
      backgroundLabel: backgroundLabel
      classPattern: classPattern
      inputClasses: inputClasses
      classes: classes
      axes: axes
      maskChannel: maskChannel
      onError: onError
      workers: workers
      enabled: lists/cleans
    out: [folders]
  review:
    run: ../plugins/review/review.cwl
    in:
      predDir:
        source: [clean_up/folders, candidates/masks, predDir]
        pickValue: first_non_null
      method: lists/methods
      predPattern: {source: lists/patterns, valueFrom: '$(self[0])'}
      threshold: {source: lists/thresholds, valueFrom: '$(self[0])'}
      intPattern: lists/imagePattern
      intDir: intDir
      answers: answers
      tableFormat: tableFormat
      questions: questions
      ask: ask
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
      alpha: alpha
      seed: seed
    out: [folder, files, report]
  parseg:
    run: ../plugins/parseg/parseg.cwl
    in:
      predDir:
        source: [clean_up/folders, candidates/masks, predDir]
        pickValue: first_non_null
      method: lists/methods
      predPattern: {source: lists/patterns, valueFrom: '$(self[0])'}
      threshold: {source: lists/thresholds, valueFrom: '$(self[0])'}
      intPattern: lists/imagePattern
      intDir: intDir
      tableFormat: tableFormat
      metric: metric
      classifier: classifier
      allPixels: allPixels
      subsets: subsets
      repeats: repeats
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
      seed: seed
    out: [folder, files]
  consensus:
    run: ../plugins/consensus/consensus.cwl
    in:
      predDir:
        source: [clean_up/folders, candidates/masks, predDir]
        pickValue: first_non_null
      method: lists/methods
      predPattern: {source: lists/patterns, valueFrom: '$(self[0])'}
      threshold: {source: lists/thresholds, valueFrom: '$(self[0])'}
      intPattern: lists/imagePattern
      intDir: intDir
      tableFormat: tableFormat
      ignoreTypes: ignoreTypes
      maskType: maskType
      backgroundLabel: backgroundLabel
      classPattern: classPattern
      inputClasses: inputClasses
      classes: classes
      axes: axes
      maskChannel: maskChannel
      onError: onError
      workers: workers
    out: [folder, files, masks]
  recommend:
    run: ../plugins/recommend/recommend.cwl
    in:
      results:
        source: [review/folder, parseg/folder, consensus/folder]
        linkMerge: merge_flattened
      predDir:
        source: [clean_up/folders, candidates/masks, predDir]
        pickValue: first_non_null
      method: lists/methods
      predPattern: {source: lists/patterns, valueFrom: '$(self[0])'}
      threshold: {source: lists/thresholds, valueFrom: '$(self[0])'}
      intPattern: lists/imagePattern
      intDir: intDir
      tableFormat: tableFormat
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
    out: [folder, files, masks]
  report:
    run: ../plugins/report/report.cwl
    in:
      results:
        source: [candidates/files, clean_up/folders, review/folder, parseg/folder, consensus/folder, recommend/folder]
        linkMerge: merge_flattened
        pickValue: all_non_null
      predDir:
        source: [clean_up/folders, candidates/masks, predDir]
        pickValue: first_non_null
      method: lists/methods
      predPattern: {source: lists/patterns, valueFrom: '$(self[0])'}
      threshold: {source: lists/thresholds, valueFrom: '$(self[0])'}
      intPattern: lists/imagePattern
      intDir: intDir
      backgroundDir: backgroundDir
      tableFormat: tableFormat
      show: show
      saveFigures: saveFigures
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
    out: [folder, files, errors]
